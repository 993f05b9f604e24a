#include "frontend/c/reader/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "frontend/c/reader/nodes.hpp"
#include "frontend/c/reader/structs.hpp"
#include "frontend/c/syntax/usage.hpp"
#include "model/support/limits.hpp"

namespace kpnc::c_source {
namespace {

struct WrittenSize {
  CXCursor expression;
  CXCursor declaration;  // The variable's own, or a typedef.
};

// The sizes written in a declarator and in the typedefs that it names, outermost first. libclang lists the
// operand of a typeof among them too.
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

NodePtr read_extent(SyntaxWalk& walk, const WrittenSize& size, Declaration& array) {
  NodePtr extent = read_node(walk, size.expression);
  if (size.declaration.kind == CXCursor_TypedefDecl)
    walk.function->typedef_sizes.push_back({&array, extent, begin_of(size.declaration)});
  // Side effects are lowered only for a size in a local variable's own declaration.
  if (size.declaration.kind != CXCursor_VarDecl && has_effects(*extent))
    array.refusal = "has a size that may have side effects";
  return extent;
}

// Reads the braced list for the part of an array or a struct that starts at index `start` of its elements.
void read_elements(SyntaxWalk& walk, CXCursor list, CXType type, Declaration& made, size_t start) {
  std::vector<NodePtr>& elements = *made.elements;
  const size_t end = start + parts_of(type);
  // A braced list replaces all that earlier designators put in its part.
  for (size_t at = start; at < std::min(end, elements.size()); ++at) elements[at] = nullptr;
  size_t next = start;
  for (CXCursor item : operands_of(list)) {
    if (item.kind == CXCursor_UnexposedExpr && type_of(item).kind == CXType_Void) {
      const std::vector<CXCursor> parts = children_of(item);  // [2].taps[1] = value
      next = start;
      CXType inner = type;
      for (const CXCursor step : std::span(parts).first(parts.size() - 1)) {
        if (step.kind == CXCursor_MemberRef && is_struct(inner)) {
          for (const Field& field : record_of(walk, inner)->fields)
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
      read_elements(walk, item, type_of(item), made, next);
      next += parts_of(type_of(item));
      continue;
    }
    const NodePtr value = read_node(walk, item);
    const size_t count = value->type.is_struct() ? std::max<size_t>(value->type.record->parts, 1) : 1;
    elements.resize(std::max(elements.size(), next + count));
    std::fill_n(elements.begin() + static_cast<ptrdiff_t>(next), count, nullptr);
    elements[next] = value;
    next += count;
  }
}

void read_initialiser(SyntaxWalk& walk, CXCursor initial, Declaration& made) {
  const bool is_list = initial.kind == CXCursor_InitListExpr;
  if ((made.type.rank > 0 && !made.is_pointer) || (is_list && made.type.is_struct())) {
    made.elements.emplace();
    if (!is_list) made.refusal = "has an initialiser that is not a list of numbers";
    read_elements(walk, initial, type_of(initial), made, 0);
  } else {
    made.initial =
        read_node(walk, is_list && operands_of(initial).size() == 1 ? operands_of(initial)[0] : initial);
  }
}

}  // namespace

const Declaration* declaration_of(SyntaxWalk& walk, CXCursor cursor) {
  const CXCursor first = KPNC_CLANG(getCanonicalCursor)(cursor);
  CursorMap<Declaration>& declarations =
      lifetime_of(cursor) >= Lifetime::Static ? walk.globals : walk.function->locals;
  if (const Declaration* known = declarations.find(first)) return known;
  if (const CXCursor defined = KPNC_CLANG(getCursorDefinition)(cursor); !is_null(defined)) cursor = defined;
  Declaration& made = walk.unit.declarations.emplace_back(Declaration{
      spelling(cursor), walk.clang.location(cursor), walk.clang.is_in_main_file(first) ? begin_of(first) : 0,
      full_type(walk, type_of(cursor)), lifetime_of(cursor)});
  declarations.add(first, made);
  read_type(walk, cursor, made);
  if (KPNC_CLANG(Cursor_hasAttrs)(cursor) != 0 && printed(cursor).find("cleanup(") != std::string::npos)
    made.refusal = "has a cleanup function";
  const CXCursor initial = KPNC_CLANG(Cursor_getVarDeclInitializer)(cursor);
  if (!is_null(initial)) read_initialiser(walk, initial, made);
  // libclang gives the same cursors for the designators [0 ... 3] and [0][3], so only the text tells.
  if (made.elements && printed(cursor).find(" ... ") != std::string::npos)
    made.refusal = "has a range in its initialiser";
  return &made;
}

void read_type(SyntaxWalk& walk, CXCursor cursor, Declaration& made) {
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
        made.extents[level] = read_extent(walk, sizes[next++], made);
      } else {
        made.refusal = "has a size that its declaration does not show";
      }
    }
  }
}

void read_compound_literal(SyntaxWalk& walk, CXCursor cursor, Node& node) {
  Declaration& made = walk.unit.declarations.emplace_back(
      Declaration{"the compound literal", node.location, begin_of(cursor), node.type});
  read_type(walk, cursor, made);
  read_initialiser(walk, operands_of(cursor).back(), made);
  node.form = Form::Comma;
  node.children = {make_mention(Form::Declare, made, node.location),
                   make_mention(Form::Variable, made, node.location)};
}

}  // namespace kpnc::c_source
