// The part of SyntaxReader for variables, their types and their initialisers.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/syntax/syntax_reader.hpp"
#include "frontend/c/syntax/usage.hpp"
#include "model/support/limits.hpp"

namespace kpnc::c_source {
namespace {

// The sizes written in a declarator and in the typedefs that it names, outermost first. The operand of a
// typeof looks like one more.
std::vector<WrittenSize> written_sizes(CXCursor declaration) {
  std::vector<CXCursor> operands = operands_of(declaration);
  if (!is_null(KPNC_CLANG(Cursor_getVarDeclInitializer)(declaration))) operands.pop_back();
  std::vector<WrittenSize> sizes;
  for (const CXCursor operand : operands) sizes.insert(sizes.begin(), {operand, declaration});
  for (const CXCursor child : children_of(declaration)) {
    const CXCursor named = KPNC_CLANG(getCursorReferenced)(child);
    if (child.kind != CXCursor_TypeRef || named.kind != CXCursor_TypedefDecl) continue;
    for (const WrittenSize& size : written_sizes(named)) sizes.push_back(size);
  }
  return sizes;
}

Lifetime lifetime_of(CXCursor declaration) {
  if (declaration.kind == CXCursor_ParmDecl) return Lifetime::Argument;
  if (KPNC_CLANG(Cursor_hasVarDeclGlobalStorage)(declaration) == 0) return Lifetime::Local;
  return KPNC_CLANG(getCursorLinkage)(declaration) == CXLinkage_NoLinkage ? Lifetime::Static
                                                                          : Lifetime::Global;
}

}  // namespace

const Declaration* SyntaxReader::declaration(CXCursor cursor) {
  const CXCursor first = KPNC_CLANG(getCanonicalCursor)(cursor);
  Declarations& declarations = lifetime_of(cursor) >= Lifetime::Static ? globals_ : reading_->locals;
  for (const auto& [known, made] : declarations) {
    if (KPNC_CLANG(equalCursors)(known, first) != 0) return made;
  }
  if (const CXCursor defined = KPNC_CLANG(getCursorDefinition)(cursor); !is_null(defined)) cursor = defined;
  Declaration& made = unit_.declarations.emplace_back(Declaration{
      spelling(cursor), clang_.location(cursor), clang_.is_in_main_file(first) ? begin_of(first) : 0,
      full_type(type_of(cursor)), lifetime_of(cursor)});
  declarations.emplace_back(first, &made);
  read_type(cursor, made);
  if (KPNC_CLANG(Cursor_hasAttrs)(cursor) != 0 && printed(cursor).find("cleanup(") != std::string::npos)
    made.refusal = "has a cleanup function";
  const CXCursor initial = KPNC_CLANG(Cursor_getVarDeclInitializer)(cursor);
  if (!is_null(initial)) read_initialiser(initial, made);
  // The cursors of [0 ... 3] are those of [0][3].
  if (made.elements && printed(cursor).find(" ... ") != std::string::npos)
    made.refusal = "has a range in its initialiser";
  return &made;
}

void SyntaxReader::read_initialiser(CXCursor initial, Declaration& made) {
  const bool is_list = initial.kind == CXCursor_InitListExpr;
  if ((made.type.rank > 0 && !made.is_pointer) || (is_list && made.type.is_struct())) {
    made.elements.emplace();
    if (!is_list) made.refusal = "has an initialiser that is not a list of numbers";
    read_elements(initial, type_of(initial), made, 0);
  } else {
    made.initial = read(is_list && operands_of(initial).size() == 1 ? operands_of(initial)[0] : initial);
  }
}

// It stands for a variable that is declared on the spot.
void SyntaxReader::read_compound_literal(CXCursor cursor, Node& node) {
  Declaration& made = unit_.declarations.emplace_back(
      Declaration{"the compound literal", node.location, begin_of(cursor), node.type});
  read_type(cursor, made);
  read_initialiser(operands_of(cursor).back(), made);
  const auto mention = [&](Form form, const CType& type) {
    return std::make_shared<Node>(
        Node{.form = form, .location = node.location, .type = type, .variable = &made});
  };
  node.form = Form::Comma;
  node.children = {mention(Form::Declare, {}), mention(Form::Variable, node.type)};
}

void SyntaxReader::read_type(CXCursor cursor, Declaration& made) {
  const std::vector<CXType> levels = levels_of(type_of(cursor));
  made.is_pointer =
      made.type.rank > 0 && (levels[0].kind == CXType_Pointer || made.lifetime == Lifetime::Argument);
  made.extents.resize(made.type.rank);
  if (made.is_pointer) made.type.pointer_levels |= 1;
  if (!made.type.element && made.type.record == nullptr && levels.back().kind != CXType_Void)
    made.refusal =
        bit_int_type(levels.back())
            ? "has more than 64 bits, which only a scalar that a function declares may have, up to 128"
            : "has a type that is not supported in a kernel";
  const std::vector<WrittenSize> sizes = written_sizes(cursor);
  size_t next = 0;
  for (size_t level = 0; level < levels.size(); ++level) {
    const CXType type = levels[level];
    if (KPNC_CLANG(isVolatileQualifiedType)(type) != 0) made.refusal = "is volatile";
    if (type.kind != CXType_Pointer && KPNC_CLANG(isConstQualifiedType)(type) != 0) made.is_const = true;
    if (type.kind == CXType_ConstantArray) {
      made.extents[level] = make_integer(KPNC_CLANG(getArraySize)(type), made.location, Kind::I64);
      ++next;
    } else if (type.kind == CXType_VariableArray) {
      if (next < sizes.size() && c_type(type_of(sizes[next].expression)).is_integer()) {
        made.extents[level] = read_extent(sizes[next++], made);
      } else {
        made.refusal = "has a size that its declaration does not show";
      }
    }
  }
}

NodePtr SyntaxReader::read_extent(const WrittenSize& size, Declaration& array) {
  NodePtr extent = read(size.expression);
  if (size.declaration.kind == CXCursor_TypedefDecl)
    typedef_sizes_.push_back({&array, extent, begin_of(size.declaration)});
  // Only a local declaration runs as a statement.
  if (size.declaration.kind != CXCursor_VarDecl && has_effects(*extent))
    array.refusal = "has a size that may have side effects";
  return extent;
}

void SyntaxReader::read_elements(CXCursor list, CXType type, Declaration& made, size_t start) {
  std::vector<NodePtr>& elements = *made.elements;
  const size_t end = start + parts_of(type);
  // Braces replace all that a designator has put there before.
  for (size_t at = start; at < std::min(end, elements.size()); ++at) elements[at] = nullptr;
  size_t next = start;
  for (CXCursor item : operands_of(list)) {
    if (item.kind == CXCursor_UnexposedExpr && type_of(item).kind == CXType_Void) {
      const std::vector<CXCursor> parts = children_of(item);  // [2].taps[1] = value
      next = start;
      CXType inner = type;
      for (const CXCursor step : std::span(parts).first(parts.size() - 1)) {
        if (step.kind == CXCursor_MemberRef && is_struct(inner)) {
          for (const Field& field : record(inner)->fields)
            next += field.declaration.name == spelling(step) ? field.first_part : 0;
          inner = type_of(KPNC_CLANG(getCursorReferenced)(step));
        } else if (inner.kind == CXType_ConstantArray) {
          inner = levels_of(inner)[1];
          next += constant_value(step).value_or(Value{}).bits * parts_of(inner);
        } else {
          made.refusal = "has a range or a union in its initialiser";
        }
      }
      item = parts.back();
    }
    if (next >= end) continue;
    if (next >= limits::kCSyntaxNodes)
      made.refusal = fmt::format("has more than {} initial values", limits::kCSyntaxNodes);
    if (!made.refusal.empty()) return;
    if (item.kind == CXCursor_InitListExpr) {
      read_elements(item, type_of(item), made, next);
      next += parts_of(type_of(item));
      continue;
    }
    const NodePtr value = read(item);
    const size_t count = value->type.is_struct() ? std::max<size_t>(value->type.record->parts, 1) : 1;
    elements.resize(std::max(elements.size(), next + count));
    std::fill_n(elements.begin() + static_cast<ptrdiff_t>(next), count, nullptr);
    elements[next] = value;
    next += count;
  }
}

}  // namespace kpnc::c_source
