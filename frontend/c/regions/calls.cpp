#include "frontend/c/regions/calls.hpp"

#include <algorithm>
#include <utility>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/regions/expressions.hpp"
#include "frontend/c/regions/memory_calls.hpp"
#include "frontend/c/regions/pointers.hpp"
#include "frontend/c/regions/statements.hpp"
#include "frontend/c/regions/variables.hpp"
#include "frontend/c/syntax/library_functions.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::c_source {
namespace {

// What the statements of a formula amount to so far.
struct Formula {
  ExprPtr goes_on;  // True where no return has been reached.
  ExprPtr result;   // A selection among the values of the returns.
};

void lower_formula(RegionWalk& walk, const Node& node, Formula& formula) {
  if (is_zero(formula.goes_on)) return;
  const ExprPtr reached = formula.goes_on;
  if (node.form == Form::Block) {
    for (const NodePtr& statement : node.children) lower_formula(walk, *statement, formula);
    return;
  }
  ExprPtr found;
  walk.code.where(reached, [&] {
    found = node.form == Form::If
                ? lower_truth(walk, node[0])
                : lower_value(walk, node.form == Form::Declare ? *node.variable->initial : node[0]);
  });
  if (node.form == Form::Declare) return initialise(walk, *node.variable, {found}, node.location);
  if (node.form == Form::Return) {
    found = convert(*walk.frame.result_type.element, found);
    formula = {make_bool(false),
               formula.result ? make_op(Op::Select, {reached, found, formula.result}) : found};
    return;
  }
  formula.goes_on = both(reached, found);
  lower_formula(walk, node[1], formula);
  const ExprPtr after_then = std::exchange(formula.goes_on, both(reached, negation(found)));
  lower_formula(walk, node[2], formula);
  formula.goes_on = make_op(Op::Or, {after_then, formula.goes_on});
}

}  // namespace

Operand lower_call(RegionWalk& walk, const Node& node) {
  const Routine& callee = *node.callee;
  count_lowering_step(node.location);
  const std::vector<Operand> given = arguments_of(walk, node);
  const bool has_result = node.type.rank > 0 || node.type.element || node.type.record != nullptr;
  CallFrame frame{
      .number = walk.instances.frame_for(walk.frame.number, node),
      .result = has_result && !callee.is_formula ? std::optional(temporary_for(walk, node)) : std::nullopt,
      .result_type = node.type,
      .end = walk.code.new_label()};
  std::swap(frame, walk.frame);
  const bool was_in_formula = std::exchange(walk.is_in_formula, callee.is_formula);
  for (size_t at = 0; at < given.size(); ++at)
    initialise(walk, *callee.arguments[at], given[at], node.location);
  Formula formula{make_bool(true)};
  if (callee.is_formula) {
    lower_formula(walk, *callee.body, formula);
  } else {
    walk.code.add_all(lower_body(walk, *callee.body));
  }
  walk.is_in_formula = was_in_formula;
  std::swap(frame, walk.frame);
  // The next call has variables of its own.
  for (const Declaration* local : declared_in(*callee.body)) {
    if (local->lifetime == Lifetime::Local) walk.names.erase(local);
  }
  if (callee.is_formula) return {formula.result ? formula.result : make_constant(*callee.result)};
  return frame.result ? load_operand(walk, walk.objects.whole(*frame.result), node.type, node.location)
                      : Operand{};
}

Operand lower_library_call(RegionWalk& walk, const Node& node) {
  const std::string& name = node.text;
  if (ends_program(node)) {
    walk.code.fail_if(make_bool(true), node.location,
                      name == "__assert_fail" ? "this assertion does not hold" : "the kernel calls " + name);
    return {};
  }
  if (is_allocation(node)) return {.pointer = allocate(walk, node)};
  if (is_free(node)) return release(walk, node), Operand{};
  if (is_fill_or_copy(node)) return {.pointer = lower_fill_or_copy(walk, node)};
  return {library_call(node, [&] {
    std::vector<ExprPtr> numbers;
    for (const Operand& argument : arguments_of(walk, node)) numbers.push_back(argument.number);
    return numbers;
  })};
}

std::vector<Operand> arguments_of(RegionWalk& walk, const Node& call) {
  std::vector<Operand> given(call.children.size());
  for (size_t at = given.size(); at-- > 0;) {
    const CType& type = call.callee != nullptr ? call.callee->arguments[at]->type
                                               : CType{.rank = call[at].type.rank > 0 ? 1U : 0U};
    given[at] =
        type.rank > 0 ? Operand{.pointer = pointer_as(walk, type, call[at])} : lower_operand(walk, call[at]);
    if (std::ranges::any_of(std::span(call.children).first(at),
                            [](const NodePtr& one) { return has_effects(*one); }))
      given[at] = kept(walk, given[at], call.location);
  }
  return given;
}

}  // namespace kpnc::c_source
