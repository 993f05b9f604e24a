#include "frontend/matlab/values/signs.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "model/program/access.hpp"
#include "model/ranges/stored_ranges.hpp"

namespace kpnc::matlab {
namespace {

double number_in(const Expr& constant) {
  return make_conversion(Op::Convert, Kind::F64, make_constant(constant.type, constant.value))
      ->value.as_float();
}

// For `rewrite`: false in place of a test for a negative number or for NaN that cannot hold.
auto deciding_signs(GraphRanges ranges) {
  return [ranges = std::move(ranges)](const ExprPtr& node) mutable {
    const bool is_such_a_test = (node->op == Op::Lt && is_zero(node->operands[1])) ||
                                (node->op == Op::Ne && node->operands[0] == node->operands[1]);
    return is_such_a_test && ranges.of(node).high == 0 ? make_bool(false) : node;
  };
}

void decide_in_steps(std::vector<Step>& block, const GraphRanges::LeafRange& of_leaf) {
  for (Step& step : block) {
    step.values = rewrite(step.values, deciding_signs(GraphRanges(std::cref(of_leaf))));
    decide_in_steps(step.body, of_leaf);
    decide_in_steps(step.tail, of_leaf);
  }
  std::erase_if(block, [](const Step& step) {
    return step.kind == Step::Kind::If && is_zero(step.values[0]) && step.tail.empty();
  });
}

// Whether the function is a run-time check that ProgramTarget::checked made.
bool is_check(const Function& function) {
  return !function.state && function.body.size() == 1 && function.body[0].kind >= Step::Kind::Fail;
}

void drop_unused_checks(Program& program) {
  std::vector<Function>& functions = program.kernel.functions;
  std::vector<bool> is_called(functions.size());
  for (const Statement& statement : program.statements) {
    for (const ExprPtr& node : in_evaluation_order(roots_of(statement))) {
      if (node->op == Op::Call) is_called[node->slot] = true;
    }
  }
  std::vector<size_t> numbers;
  for (Function& function : std::exchange(functions, {})) {
    const bool is_kept = is_called[numbers.size()] || !is_check(function);
    numbers.push_back(functions.size());
    if (is_kept) functions.push_back(std::move(function));
  }
  const auto renumbered = [&](const ExprPtr& node) -> ExprPtr {
    if (node->op != Op::Call || numbers[node->slot] == node->slot) return node;
    auto call = std::make_shared<Expr>(*node);
    call->slot = numbers[node->slot];
    return call;
  };
  for (Statement& statement : program.statements) rewrite_graph(statement, renumbered);
  const std::function<void(std::vector<Step>&)> renumber = [&](std::vector<Step>& block) {
    for (Step& step : block) {
      step.values = rewrite(step.values, renumbered);
      renumber(step.body);
      renumber(step.tail);
    }
  };
  for (Function& function : functions) renumber(function.body);
}

}  // namespace

bool is_never_negative(const ExprPtr& value) { return GraphRanges().of(value).low >= 0; }

bool is_never_minus_zero(const ExprPtr& value) { return !GraphRanges().of(value).may_be_minus_zero; }

bool is_made_of_integers(const ExprPtr& value) {
  std::unordered_map<ExprPtr, bool> is_made;
  for (const ExprPtr& node : in_evaluation_order(std::vector{value})) {
    const Op op = node->op;
    const bool divides_by_constant =
        op == Op::Div && node->operands[1]->op == Op::Constant && number_in(*node->operands[1]) != 0;
    const bool is_plain = (op >= Op::Select && op <= Op::Mul) || (op >= Op::Neg && op <= Op::Max) ||
                          (op >= Op::Floor && op <= Op::Trunc) || op == Op::Copysign || divides_by_constant;
    is_made[node] =
        !node->type.is_float() || (op == Op::Constant && std::isfinite(number_in(*node))) ||
        (is_plain && std::ranges::all_of(node->operands, [&](const ExprPtr& x) { return is_made.at(x); }));
  }
  return is_made.at(value);
}

void decide_signs(Function& function) { decide_in_steps(function.body, leaf_ranges(function)); }

void decide_signs(Program& program) {
  if (std::ranges::none_of(program.kernel.functions, is_check)) return;
  const ProgramRanges ranges(program);
  for (Statement& statement : program.statements) {
    rewrite_graph(statement, deciding_signs(ranges.of(statement)));
    drop_unused_reads(statement);
  }
  drop_unused_checks(program);
}

}  // namespace kpnc::matlab
