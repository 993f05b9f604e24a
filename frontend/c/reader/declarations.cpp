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

// The index in `made.elements` that designators such as [2].taps[1] lead to, from a `type` at index `place`.
size_t designated_place(SyntaxWalk& walk, std::span<const CXCursor> steps, CXType type, Declaration& made,
                        size_t place) {
  const std::vector<NodePtr>& elements = *made.elements;
  for (const CXCursor step : steps) {
    if (step.kind == CXCursor_MemberRef && is_struct(type)) {
      const Record* record = record_of(walk, type);
      // After {.p = q, .p.y = 8}, p.x is 0 for gcc and q.x for Clang.
      if (place < elements.size() && elements[place] && elements[place]->type.is_struct() &&
          elements[place]->type.record == record)
        made.refusal = "has an initialiser that sets a whole struct, and then a member of that struct";
      // Several members may have no name, so the cursors are compared.
      const CXCursor member = KPNC_CLANG(getCursorReferenced)(step);
      const std::vector<CXCursor> fields = fields_of(type);
      for (size_t at = 0; at < fields.size(); ++at)
        place += KPNC_CLANG(equalCursors)(fields[at], member) != 0 ? record->fields[at].first_part : 0;
      type = type_of(member);
    } else if (type.kind == CXType_ConstantArray) {
      type = levels_of(type)[1];
      place += constant_value(step).value_or(Value{}).bits * parts_of(type);
    } else {
      made.refusal = "has a range or a union in its initialiser";
    }
  }
  return place;
}

bool is_designated(CXCursor item) {
  return item.kind == CXCursor_UnexposedExpr && type_of(item).kind == CXType_Void;
}

// Whether any designator below the cursor has a subscript.
bool has_index_designator(CXCursor cursor) {
  const std::vector<CXCursor> operands = operands_of(cursor);
  return (is_designated(cursor) && operands.size() > 1) ||
         std::ranges::any_of(operands, has_index_designator);
}

// libclang gives the same cursors for the designators [0 ... 3] and [0][3], so only the text tells.
bool has_range_designator(CXCursor declaration) {
  const std::string text = printed(declaration);
  for (size_t at = text.find(" ... "); at != std::string::npos; at = text.find(" ... ", at + 1)) {
    const size_t line = text.find_first_not_of(' ', text.rfind('\n', at) + 1);
    if (text.compare(line, 5, "case ") != 0) return true;
  }
  return false;
}

// Only a declaration can be printed, so this looks at the whole function or global that holds the expression.
bool has_range_designator_around(SyntaxWalk& walk, CXCursor expression) {
  const size_t offset = begin_of(expression);
  return std::ranges::any_of(children_of(walk.clang.root()), [&](CXCursor around) {
    return (around.kind == CXCursor_FunctionDecl || around.kind == CXCursor_VarDecl) && !is_system(around) &&
           begin_of(around) <= offset && offset <= end_of(around) && has_range_designator(around);
  });
}

// Reads the braced list for the part of an array or a struct that starts at index `start` of its elements.
void read_elements(SyntaxWalk& walk, CXCursor list, CXType type, Declaration& made, size_t start) {
  std::vector<NodePtr>& elements = *made.elements;
  const size_t end = start + parts_of(type);
  // A braced list replaces all that earlier designators put in its part.
  for (size_t at = start; at < std::min(end, elements.size()); ++at) elements[at] = nullptr;
  size_t next = start;
  for (CXCursor item : operands_of(list)) {
    if (is_designated(item)) {
      const std::vector<CXCursor> parts = children_of(item);  // [2].taps[1] = value
      next = designated_place(walk, std::span(parts).first(parts.size() - 1), type, made, start);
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
    // A refused list is read only in part. Before a scop, the rest may still take a variable's address.
    if (!made.refusal.empty() && made.lifetime != Lifetime::Global && !names_used_in(initial).empty())
      made.elements->push_back(read_node(walk, initial));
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
  // The linker may replace a weak constant with one of another value.
  if (is_weak(cursor)) return &made;
  const CXCursor initial = KPNC_CLANG(Cursor_getVarDeclInitializer)(cursor);
  if (!is_null(initial)) read_initialiser(walk, initial, made);
  if (made.elements && has_range_designator(cursor)) made.refusal = "has a range in its initialiser";
  // A drop-in has one copy of the kernel's static variables for all of the caller's threads.
  if (made.lifetime == Lifetime::Static && !made.is_const &&
      KPNC_CLANG(getCursorTLSKind)(cursor) != CXTLS_None)
    made.refusal = "is static and thread-local";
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
  if (made.elements && has_index_designator(cursor) && has_range_designator_around(walk, cursor))
    made.refusal = "may have a range in its initialiser";
  node.form = Form::Comma;
  node.children = {make_mention(Form::Declare, made, node.location),
                   make_mention(Form::Variable, made, node.location)};
}

}  // namespace kpnc::c_source
