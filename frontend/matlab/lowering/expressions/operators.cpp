#include "frontend/matlab/lowering/expressions/operators.hpp"

#include <algorithm>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/lowering/calls/built_in_calls.hpp"
#include "frontend/matlab/lowering/calls/invocation.hpp"
#include "frontend/matlab/lowering/calls/special_calls.hpp"
#include "frontend/matlab/lowering/calls/stateful_calls.hpp"
#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/syntax/flow.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;

bool is_double_quoted(const Node& node) {
  if (node.kind != NodeKind::Text) return false;
  const std::string_view line = source_line(node.location);
  const auto column = static_cast<size_t>(node.location.column - 1);
  return column < line.size() && line[column] == '"';
}

// Whether the variable is a function handle, or has one among its members.
bool holds_function(const Locals& locals, const std::string& name) {
  return std::ranges::any_of(affected_names({name}, locals), [&](const std::string& part) {
    return locals.contains(part) && locals.at(part).value.closure;
  });
}

// z .* conj(z), and z' * z for a vector, in either order. Such a product is known to be real.
bool is_product_with_conjugate(CallFrame& frame, const Node& node, const Tensor& product) {
  if (!product.kind.is_complex || (node.text != "times" && !(node.text == "mtimes" && product.is_scalar())))
    return false;
  const auto conjugates = [&](const Node& outer, const Node& inner) {
    const bool is_call = outer.kind == NodeKind::Apply && outer.children.size() == 2 &&
                         outer.children[0].kind == NodeKind::Name && outer.children[0].text == "conj" &&
                         frame.is_built_in("conj");
    const bool is_transposed =
        outer.kind == NodeKind::Operator && outer.text == "ctranspose" && product.is_scalar();
    // A function of the user's may give another value at each call.
    const auto is_unchanging = [&](const std::string& name) {
      return frame.is_variable(name) ? !holds_function(frame.scope.locals, name) : frame.is_built_in(name);
    };
    return (is_call || is_transposed) && is_same_syntax(outer.children.back(), inner) &&
           std::ranges::all_of(names_in(inner), is_unchanging);
  };
  return conjugates(node.children[0], node.children[1]) || conjugates(node.children[1], node.children[0]);
}

// Whether the operand has the same value as the first, as in x(k) * x(k). Sharing that value shows later
// passes that the product is a square.
bool repeats_first(CallFrame& frame, const Node& operand, const Node& first) {
  if (operand.kind == NodeKind::Operator || !is_same_syntax(operand, first)) return false;
  const Local* local = frame.scope.find(variable_of(operand));
  return local && local->value.has_elements() && !calls_with_state(frame, operand);
}

}  // namespace

Values evaluate_operator(CallFrame& frame, const Node& node) {
  Values operands;
  for (const Node& child : node.children) {
    const bool repeats = !operands.empty() && repeats_first(frame, child, node.children[0]);
    // An inputParser's methods are parsed as operators, and parse(p, varargin{:}) takes a list.
    for (const Tensor& operand : repeats ? Values{operands[0]} : evaluate_list(frame, child))
      operands.push_back(operand);
  }
  frame.place(node);
  if ((node.text == "eq" || node.text == "ne" || node.text == "plus") &&
      std::ranges::any_of(node.children, is_double_quoted))
    frame.session.note(
        "differs-from-matlab", frame.target.here,
        "text in double quotes is an array of characters here, as in Octave, and not a string");
  if (operands.size() != node.children.size() && !node.text.starts_with("internal_parser_"))
    refuse("argument-count", "an operand here is a list of several values, or of none");
  if (std::optional<Values> results = call_special(frame, node.text, operands, 1)) return *results;
  if (has_container(operands)) return call_on_containers(frame, node.text, operands, 1);
  // An array of at most one element, as find(x, 1) gives, multiplies and divides like a scalar.
  const auto scales = [&](size_t side) {
    return operands[side].is_scalar() ||
           (!operands[side].count().is_static() && operands[side].count().most() <= 1);
  };
  if (node.text == "mtimes" && scales(0) != scales(1) &&
      (operands[0].is_scalar() || operands[1].is_scalar() ||
       !holds(equal(operands[0].shape[1], operands[1].shape[0]))))
    return call_builtin("times", frame.target, operands, 1);
  // A division by a matrix solves a system of equations.
  const bool is_division = node.text == "mrdivide" || node.text == "mldivide";
  if (is_division && scales(node.text == "mrdivide" ? 1 : 0)) {
    return call_builtin(node.text.substr(1), frame.target, operands, 1);
  }
  if (node.text == "mpower" && scales(0) && scales(1))
    return call_builtin("power", frame.target, operands, 1);
  if (find_builtin(node.text)) {
    const Tensor result = call_builtin(node.text, frame.target, operands, 1)[0];
    return {is_product_with_conjugate(frame, node, result) ? result.with(Realness::Real) : result};
  }
  if (has_fi(operands)) refuse_fi(node.text);
  return invoke(frame, frame.session.sources.find_library_function(node.text), operands, 1);
}

Condition evaluate_condition(CallFrame& frame, const Node& node, bool is_tested) {
  const bool is_elementwise =
      is_tested && node.kind == NodeKind::Operator && (node.text == "and" || node.text == "or");
  if (node.kind != NodeKind::AndAlso && node.kind != NodeKind::OrElse && !is_elementwise) {
    return truth_of(frame.target, evaluate(frame, node)).simplified();
  }
  const bool is_and = node.kind == NodeKind::AndAlso || node.text == "and";
  const Tensor left = evaluate(frame, node.children[0]);
  if (is_elementwise && !left.is_scalar()) {
    return truth_of(frame.target,
                    call_builtin(node.text, frame.target, {left, evaluate(frame, node.children[1])}, 1)[0]);
  }
  const Condition first = truth_of(frame.target, left).simplified();
  Condition second = is_and;
  const OpenTest open(frame.session);
  frame.target.where(is_and ? first : !first,
                     [&] { second = evaluate_condition(frame, node.children[1], is_elementwise); });
  return (is_and ? first && second : first || second).simplified();
}

}  // namespace kpnc::matlab
