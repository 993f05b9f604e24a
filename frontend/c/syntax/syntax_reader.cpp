#include "frontend/c/syntax/syntax_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/c/arithmetic/bit_ints.hpp"
#include "frontend/c/syntax/usage.hpp"
#include "model/support/limits.hpp"

namespace kpnc::c_source {
namespace {

// Whether the expression, at this offset in the function, might have another value further on.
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

void refuse(Node& node, const std::string& what) {
  node.form = Form::Unsupported;
  node.text = fmt::format("{} is not supported in a kernel", what);
}

bool any_has_effects(std::span<const NodePtr> nodes) {
  return std::any_of(nodes.begin(), nodes.end(), [](const NodePtr& node) { return has_effects(*node); });
}

const Routine* SyntaxReader::routine(CXCursor definition, const StructArguments& structs) {
  const std::string name = spelling(definition);
  for (const Reading& known : readings_) {
    if (known.routine->name == name && (known.structs == structs || !known.routine->body))
      return known.routine;
  }
  Routine& made = unit_.routines.emplace_back(Routine{name, clang_.location(definition)});
  Reading* const caller = std::exchange(reading_, &readings_.emplace_back(Reading{&made, structs}));
  for (int at = 0; at < KPNC_CLANG(Cursor_getNumArguments)(definition); ++at) {
    const CXCursor cursor = KPNC_CLANG(Cursor_getArgument)(definition, static_cast<unsigned>(at));
    const Declaration* argument = declaration(cursor);
    if (const auto given = structs.find(static_cast<size_t>(at)); given != structs.end()) {
      reading_->named.emplace(argument, given->second);
      continue;
    }
    made.arguments.push_back(argument);
    if (caller == nullptr && argument->type.record != nullptr && !wholes_.contains(argument->name))
      reading_->named.emplace(argument,
                              NamedStruct{argument, argument->name + (argument->is_pointer ? "->" : ".")});
  }
  made.result = number_type(canonical(KPNC_CLANG(getCursorResultType)(definition)));
  const std::vector<CXCursor> children = children_of(definition);
  const std::vector<TypedefSize> outer = std::exchange(typedef_sizes_, {});
  made.body = read(*std::find_if(children.begin(), children.end(),
                                 [](CXCursor child) { return child.kind == CXCursor_CompoundStmt; }));
  for (const TypedefSize& size : std::exchange(typedef_sizes_, outer)) {
    if (may_change_after(*size.extent, size.offset, *made.body))
      size.array->refusal = "has a size that may have changed since its typedef";
  }
  made.is_formula = has_formula_body(made);
  reading_ = caller;
  return &made;
}

void SyntaxReader::descend(const Location& location) {
  // Macros and calls can nest what no one statement of the text does.
  if (++depth_ > limits::kCOperators + limits::kNesting) {
    throw UserError("too-deep", location,
                    fmt::format("this has more operators than the limit of {}", limits::kCOperators),
                    "Split it into several statements.");
  }
  if (++nodes_ > limits::kCSyntaxNodes) {
    throw UserError(
        "too-long", location,
        fmt::format("with its macros expanded, this kernel's syntax tree passes the limit of {} nodes",
                    limits::kCSyntaxNodes),
        "Split it, or write the macros that use other macros many times as functions or loops.");
  }
}

NodePtr SyntaxReader::read(CXCursor cursor) {
  Node node{.form = Form::Unsupported, .location = clang_.location(cursor)};
  descend(node.location);
  if (is_expression(cursor)) node.type = full_type(type_of(cursor));
  const bool is_long = read_long_use(cursor, node);
  if (!is_long && is_expression(cursor)) {
    read_expression(cursor, node);
    keep_bit_int_in_range(cursor, node);
    if (node.form != Form::Unsupported && node.form != Form::Variable && !node.type.element &&
        node.type.rank == 0 && !node.type.is_struct() && type_of(cursor).kind != CXType_Void) {
      refuse(node, "a value of type " + take_text(KPNC_CLANG(getTypeSpelling)(type_of(cursor))));
    }
  } else if (!is_long) {
    read_statement(cursor, node);
  }
  --depth_;
  node.begin = begin_of(cursor);
  node.end = end_of(cursor);
  return std::make_shared<Node>(std::move(node));
}

std::vector<NodePtr> SyntaxReader::read_all(const std::vector<CXCursor>& cursors) {
  std::vector<NodePtr> nodes;
  for (const CXCursor cursor : cursors) nodes.push_back(read(cursor));
  return nodes;
}

}  // namespace kpnc::c_source
