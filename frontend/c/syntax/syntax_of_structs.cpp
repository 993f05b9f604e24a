// The part of SyntaxReader for members of structs, and pointers to structs.
#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/syntax/syntax_reader.hpp"

namespace kpnc::c_source {

CType SyntaxReader::full_type(CXType type) {
  CType made = c_type(type);
  if (const CXType element = levels_of(type).back(); is_struct(element)) made.record = record(element);
  return made;
}

const Record* SyntaxReader::record(CXType type) {
  const CXCursor cursor = KPNC_CLANG(getCanonicalCursor)(KPNC_CLANG(getTypeDeclaration)(type));
  for (const auto& [known, made] : records_) {
    if (KPNC_CLANG(equalCursors)(known, cursor) != 0) return made;
  }
  Record& made = unit_.records.emplace_back();
  records_.emplace_back(cursor, &made);
  made.bytes = static_cast<size_t>(std::max<long long>(KPNC_CLANG(Type_getSizeOf)(type), 1));
  for (const CXCursor& cursor : fields_of(type)) {
    const auto offset = static_cast<size_t>(KPNC_CLANG(Cursor_getOffsetOfField)(cursor) / 8);
    made.fields.push_back({{spelling(cursor), clang_.location(cursor)}, offset, made.parts});
    Declaration& field = made.fields.back().declaration;
    field.type = full_type(type_of(cursor));
    read_type(cursor, field);
    if (KPNC_CLANG(Cursor_isBitField)(cursor) != 0) field.refusal = "is a bit-field";
    const CXTypeKind kind = type_of(cursor).kind;
    if (kind == CXType_IncompleteArray || kind == CXType_VariableArray) field.refusal = "has no fixed size";
    made.parts += parts_of(type_of(cursor));
  }
  return &made;
}

std::set<std::string> SyntaxReader::structs_used_whole(const Node& code) const {
  std::set<std::string> names;
  walk_with_callees(code, [&](const Node& node) {
    const Declaration* variable = node.variable;
    if (variable == nullptr || variable->type.record == nullptr) return;
    if (variable->lifetime == Lifetime::Global && variable->type.rank == 0)
      names.insert(variable->whole != nullptr ? variable->whole->name : variable->name);
    for (const Reading& reading : readings_) {
      if (reading.named.contains(variable)) names.insert(reading.named.at(variable).whole->name);
    }
  });
  return names;
}

std::optional<NamedStruct> SyntaxReader::named_struct(CXCursor cursor) {
  if (!is_struct(type_of(cursor)) && !is_struct_pointer(type_of(cursor))) return std::nullopt;
  const std::vector<CXCursor> operands = operands_of(cursor);
  const CXCursor named = KPNC_CLANG(getCursorReferenced)(cursor);
  if (cursor.kind == CXCursor_DeclRefExpr) {
    const Declaration* variable = declaration(named);
    if (variable->lifetime == Lifetime::Global && !variable->is_pointer && !wholes_.contains(variable->name))
      return NamedStruct{variable, variable->name + "."};
    const auto found = reading_->named.find(variable);
    if (found == reading_->named.end()) return std::nullopt;
    if (found->second.whole->is_pointer) unit_.layout.struct_pointers.insert(found->second.whole->name);
    return found->second;
  }
  if (operands.size() != 1) return std::nullopt;
  const auto unary = KPNC_CLANG(getCursorUnaryOperatorKind)(cursor);
  const bool keeps_type =
      KPNC_CLANG(equalCursors)(KPNC_CLANG(getTypeDeclaration)(levels_of(type_of(cursor)).back()),
                               KPNC_CLANG(getTypeDeclaration)(levels_of(type_of(operands[0])).back())) != 0;
  if (unary == CXUnaryOperator_Deref || unary == CXUnaryOperator_AddrOf ||
      cursor.kind == CXCursor_ParenExpr || (is_implicit_conversion(cursor) && keeps_type))
    return named_struct(operands[0]);
  if (cursor.kind != CXCursor_MemberRefExpr || !is_struct(type_of(cursor)) || spelling(named).empty())
    return std::nullopt;
  std::optional<NamedStruct> outer = named_struct(operands[0]);
  if (outer) outer->path += spelling(named) + ".";
  return outer;
}

void SyntaxReader::read_member(CXCursor cursor, Node& node) {
  const std::vector<CXCursor> operands = operands_of(cursor);
  const std::optional<NamedStruct> owner = operands.empty() ? std::nullopt : named_struct(operands[0]);
  const CXCursor field = KPNC_CLANG(getCursorReferenced)(cursor);
  if (!owner) return read_field(cursor, node);
  const std::string path = owner->path + spelling(field);
  const Declaration*& known = members_[{owner->whole, path}];
  if (known == nullptr) {
    std::string name = path;
    std::erase(name, '-');
    std::replace_if(
        name.begin(), name.end(), [](char sign) { return sign == '.' || sign == '>'; }, '_');
    const auto has_name = [&](const Declaration& other) { return other.name == name; };
    while (std::any_of(unit_.declarations.begin(), unit_.declarations.end(), has_name)) name += '_';
    Declaration& made = unit_.declarations.emplace_back(
        Declaration{name, node.location, owner->whole->offset, full_type(type_of(field)), Lifetime::Global});
    made.whole = owner->whole;
    read_type(field, made);
    if (KPNC_CLANG(Cursor_isBitField)(field) != 0) made.refusal = "is a bit-field";
    if (KPNC_CLANG(Cursor_isAnonymousRecordDecl)(KPNC_CLANG(getCursorSemanticParent)(field)) != 0)
      made.refusal = "is in a union or struct that has no name";
    unit_.layout.members[name] = path;
    known = &made;
  }
  node.form = Form::Variable;
  node.variable = known;
}

void SyntaxReader::read_field(CXCursor cursor, Node& node) {
  node.children = read_all(operands_of(cursor));
  const std::string name = spelling(KPNC_CLANG(getCursorReferenced)(cursor));
  const Record* owner = node.children.empty() ? nullptr : node[0].type.record;
  for (size_t at = 0; owner != nullptr && at < owner->fields.size(); ++at) {
    if (name.empty() || owner->fields[at].declaration.name != name) continue;
    if (node[0].type.rank > 0)
      node.children = {make_node(Form::Deref, node.location, node.children, node[0].type.below())};
    node.form = Form::Member;
    node.value.bits = at;
    return;
  }
  refuse(node, "a member of a union, or of a struct that is volatile or has no name,");
}

bool SyntaxReader::points_to_struct(CXCursor cursor) {
  return is_struct_pointer(type_of(cursor)) && named_struct(cursor);
}

std::vector<NodePtr> SyntaxReader::read_parts(CXCursor whole, const std::vector<CXCursor>& parts) {
  const CXBinaryOperatorKind binary = KPNC_CLANG(getCursorBinaryOperatorKind)(whole);
  const bool is_logic = binary == CXBinaryOperator_LAnd || binary == CXBinaryOperator_LOr ||
                        KPNC_CLANG(getCursorUnaryOperatorKind)(whole) == CXUnaryOperator_LNot;
  const bool is_choice = whole.kind == CXCursor_IfStmt || whole.kind == CXCursor_ConditionalOperator;
  std::vector<NodePtr> nodes;
  for (const CXCursor part : parts) {
    const bool is_true = (is_logic || (is_choice && nodes.empty())) && points_to_struct(part);
    nodes.push_back(is_true ? make_integer(1, clang_.location(part)) : read(part));
  }
  return nodes;
}

std::optional<bool> SyntaxReader::null_test_outcome(CXCursor cursor) {
  const CXBinaryOperatorKind binary = KPNC_CLANG(getCursorBinaryOperatorKind)(cursor);
  if (binary != CXBinaryOperator_EQ && binary != CXBinaryOperator_NE) return std::nullopt;
  const std::vector<CXCursor> sides = operands_of(cursor);
  for (size_t side = 0; side < 2; ++side) {
    if (points_to_struct(sides[side]) && is_null_pointer(*read(sides[1 - side])))
      return binary == CXBinaryOperator_NE;
  }
  return std::nullopt;
}

}  // namespace kpnc::c_source
