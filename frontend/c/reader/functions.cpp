#include "frontend/c/reader/functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/c/reader/declarations.hpp"
#include "frontend/c/reader/expressions.hpp"
#include "frontend/c/reader/nodes.hpp"
#include "frontend/c/reader/structs.hpp"
#include "frontend/c/syntax/library_functions.hpp"
#include "frontend/c/syntax/usage.hpp"

namespace kpnc::c_source {
namespace {

// Whether the expression, which stands at this offset in the function, may have another value further on.
bool may_change_after(const Node& expression, size_t offset, const Node& body) {
  return contains(expression, [&](const Node& part) {
    if (part.form == Form::Deref || part.form == Form::Call) return true;
    if (part.form != Form::Variable || part.variable->is_const) return false;
    return part.variable->lifetime >= Lifetime::Static || contains(body, [&](const Node& node) {
             return (node.form == Form::AddressOf || (is_assignment(node) && node.begin >= offset)) &&
                    node[0].variable == part.variable;
           });
  });
}

}  // namespace

const Routine* read_routine(SyntaxWalk& walk, CXCursor definition, const StructArguments& structs) {
  const std::string name = spelling(definition);
  for (const FunctionScope& known : walk.functions) {
    if (known.routine->name == name && (known.structs == structs || !known.routine->body))
      return known.routine;
  }
  Routine& made = walk.unit.routines.emplace_back(Routine{name, walk.clang.location(definition)});
  FunctionScope* const caller =
      std::exchange(walk.function, &walk.functions.emplace_back(FunctionScope{&made, structs}));
  for (int at = 0; at < KPNC_CLANG(Cursor_getNumArguments)(definition); ++at) {
    const CXCursor cursor = KPNC_CLANG(Cursor_getArgument)(definition, static_cast<unsigned>(at));
    const Declaration* argument = declaration_of(walk, cursor);
    if (const auto given = structs.find(static_cast<size_t>(at)); given != structs.end()) {
      walk.structs.add_helper_argument(argument, given->second);
      continue;
    }
    made.arguments.push_back(argument);
    if (caller == nullptr) walk.structs.add_kernel_argument(argument);
  }
  made.result = number_type(canonical(KPNC_CLANG(getCursorResultType)(definition)));
  const std::vector<CXCursor> children = children_of(definition);
  made.body = read_node(walk, *std::find_if(children.begin(), children.end(), [](CXCursor child) {
                          return child.kind == CXCursor_CompoundStmt;
                        }));
  for (const TypedefSize& size : walk.function->typedef_sizes) {
    if (may_change_after(*size.extent, size.offset, *made.body))
      size.array->refusal = "has a size that may have changed since its typedef";
  }
  made.is_formula = has_formula_body(made);
  walk.function = caller;
  return &made;
}

void read_call(SyntaxWalk& walk, CXCursor cursor, Node& node) {
  const std::vector<CXCursor> operands = operands_of(cursor);
  CXCursor callee = operands[0];
  while (is_implicit_conversion(callee) || callee.kind == CXCursor_ParenExpr)
    callee = operands_of(callee).at(0);
  if (callee.kind == CXCursor_DeclRefExpr) callee = KPNC_CLANG(getCursorReferenced)(callee);
  const CXCursor definition = KPNC_CLANG(getCursorDefinition)(callee);
  StructArguments structs;
  for (size_t at = 0; at + 1 < operands.size(); ++at) {
    const bool may_be_named =
        definition.kind == CXCursor_FunctionDecl && is_struct_pointer(type_of(operands[at + 1])) &&
        is_struct_pointer(type_of(KPNC_CLANG(Cursor_getArgument)(definition, static_cast<unsigned>(at))));
    if (const auto named = may_be_named ? named_struct(walk, operands[at + 1]) : std::nullopt) {
      structs.emplace(at, *named);
    } else {
      node.children.push_back(read_node(walk, operands[at + 1]));
    }
  }
  if (callee.kind != CXCursor_FunctionDecl) return mark_unsupported(node, "a call through a pointer");
  node.text = spelling(callee);
  // Clang's <tgmath.h> turns sqrt into one of several functions that are all named __tg_sqrt.
  if (constexpr std::string_view kGeneric = "__tg_"; node.text.starts_with(kGeneric) && is_system(callee)) {
    node.form = Form::Library;
    node.text.erase(0, kGeneric.size());
    return;
  }
  if (is_null(definition)) {
    node.form = Form::Library;
    if (!node.text.starts_with("__builtin_") || node.text == kExpect) return;
    node.text.erase(0, std::string_view("__builtin_").size());
    if (node.text.starts_with("nan") || node.children.empty()) read_constant(cursor, node);
    return;
  }
  node.callee = read_routine(walk, definition, structs);
  node.form = Form::Call;
  if (is_weak(definition))
    mark_unsupported(node, fmt::format("a call of {}, which is weak and so may be replaced,", node.text));
  if (!node.callee->body) mark_unsupported(node, fmt::format("recursion, through {},", node.text));
  if (node.callee->arguments.size() != node.children.size())
    mark_unsupported(node, "a variable number of arguments");
}

}  // namespace kpnc::c_source
