#include "frontend/matlab/lowering/statements/masked_assignment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/lowering/calls/stateful_calls.hpp"
#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/expressions/selectors.hpp"
#include "frontend/matlab/lowering/variables/element_assignment.hpp"
#include "frontend/matlab/syntax/flow.hpp"

namespace kpnc::matlab {
namespace {

const Names kTests = {"and", "eq", "ge", "gt", "le", "lt", "ne", "not", "or"};

// The same expression on whole arrays: each v(mask) becomes v, and each part without the mask becomes a
// hidden scalar variable. Nothing unless the expression works element by element.
std::optional<Node> unmasked(CallFrame& frame, const Node& node, const Node& mask, const Shape& shape) {
  const auto is_masked = [&](const Node& part) {
    return part.kind == Node::Kind::Apply && part.children.size() == 2 &&
           is_same_syntax(part.children[1], mask) && frame.scope.find(part.children[0].text) &&
           frame.scope.find(part.children[0].text)->value.has_elements();
  };
  const std::function<bool(const Node&)> varies = [&](const Node& part) {
    return is_masked(part) || std::any_of(part.children.begin(), part.children.end(), varies);
  };
  if (is_masked(node)) {
    const bool is_alike = holds(have_same_shape(frame.scope.read(node.children[0].text).shape, shape));
    return is_alike ? std::optional(node.children[0]) : std::nullopt;
  }
  if (!varies(node)) {
    const Node part =
        name_node(fmt::format("{}scalar{}", kHiddenMark, frame.scope.locals.size()), node.location);
    const Tensor value = evaluate(frame, node);
    frame.scope.locals[part.text] = {value};
    return value.is_scalar() && value.has_elements() ? std::optional(part) : std::nullopt;
  }
  const bool is_call = node.kind == Node::Kind::Apply;
  const std::string& function = is_call ? node.children[0].text : node.text;
  const size_t first = is_call ? 1 : 0;
  const Builtin* builtin = (is_call ? frame.is_built_in(function) : node.kind == Node::Kind::Operator)
                               ? find_builtin(function)
                               : nullptr;
  const bool is_scaling =
      !is_call && ((function == "mtimes" && !varies(node.children[0])) ||
                   ((function == "mtimes" || function == "mrdivide") && !varies(node.children[1])));
  const bool is_extreme = builtin && (function == "min" || function == "max") && node.children.size() == 3;
  if (!is_scaling && !is_extreme && !(builtin && builtin->is_elementwise)) return std::nullopt;
  Node whole = node;
  for (size_t at = first; at < node.children.size(); ++at) {
    const std::optional<Node> child = unmasked(frame, node.children[at], mask, shape);
    if (!child) return std::nullopt;
    whole.children[at] = *child;
  }
  return whole;
}

}  // namespace

bool assign_under_mask(CallFrame& frame, const Node& target, const Node& value) {
  const std::string name = variable_of(target);
  if (target.kind != Node::Kind::Apply || target.children.size() != 2 || target.children[0].text != name ||
      !frame.scope.find(name) || !frame.scope.find(name)->value.has_elements() ||
      !(frame.target.is_program() || frame.target.has_regions()))
    return false;
  const Node& subscript = target.children[1];
  const Local* named = subscript.kind == Node::Kind::Name ? frame.scope.find(subscript.text) : nullptr;
  const bool is_test = subscript.kind == Node::Kind::Operator && kTests.contains(subscript.text);
  const bool is_predicate = subscript.kind == Node::Kind::Apply && variable_of(subscript).starts_with("is") &&
                            frame.is_built_in(variable_of(subscript));
  if (!is_test && !is_predicate && !is_plain_find(frame, subscript) &&
      !(named && named->value.kind.type == Kind::Bool))
    return false;
  // The mask is evaluated once here, however often the statement names it.
  if (calls_with_state(frame, subscript)) return false;
  const Locals before = frame.scope.locals;
  const Target::Action undo = frame.target.checkpoint();
  const Tensor mask = evaluate_selectors(frame, target, frame.scope.read(name).shape)[0].value();
  const std::optional<Node> whole =
      mask.kind.type == Kind::Bool ? unmasked(frame, value, subscript, mask.shape) : std::nullopt;
  const std::optional<Tensor> values = whole ? std::optional(evaluate(frame, *whole)) : std::nullopt;
  frame.scope.locals = before;
  if (!values || values->is_scalar()) {
    undo();
    return false;
  }
  frame.place(target);
  assign_masked(frame.scope, name, mask, *values);
  return true;
}

}  // namespace kpnc::matlab
