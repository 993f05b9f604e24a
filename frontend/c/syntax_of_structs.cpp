// The part of SyntaxReader for members of structs, and pointers to structs.
#include <algorithm>

#include "frontend/c/operators.hpp"
#include "frontend/c/syntax_reader.hpp"

namespace kpnc::c_source {

std::optional<NamedStruct> SyntaxReader::named_struct(CXCursor cursor) {
  if (!is_struct(type_of(cursor)) && !is_struct_pointer(type_of(cursor))) return std::nullopt;
  const std::vector<CXCursor> operands = operands_of(cursor);
  const CXCursor named = KPNC_CLANG(getCursorReferenced)(cursor);
  if (cursor.kind == CXCursor_DeclRefExpr) {
    const Declaration* variable = declaration(named);
    if (variable->lifetime == Lifetime::Global && !variable->is_pointer)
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
  if (!owner) {
    node.children = read_all(operands);
    return refuse(node, "a member of anything but a struct that is an argument or a global");
  }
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
        Declaration{name, node.location, owner->whole->offset, c_type(type_of(field)), Lifetime::Global});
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
