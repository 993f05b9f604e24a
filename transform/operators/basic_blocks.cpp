#include "transform/operators/basic_blocks.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace kpnc {
namespace {

// A call may fail or change a state, so it stays where it is.
bool has_call(const Step& step) {
  return std::ranges::count(in_evaluation_order(step.values), Op::Call, &Expr::op) != 0;
}

// A run of assignments that is being merged. Its values are expressions of the variables as they were before
// the run.
class Run {
 public:
  bool is_empty() const { return values_.empty(); }

  void add(const Step& assign) {
    if (is_empty()) location_ = assign.location;
    const std::vector<ExprPtr> values = rewrite(assign.values, [&](const ExprPtr& node) {
      return node->op == Op::Variable && values_.contains(node->slot) ? values_.at(node->slot) : node;
    });
    for (size_t at = 0; at < assign.variables.size(); ++at) values_[assign.variables[at]] = values[at];
  }

  void end(std::vector<Step>& steps) {
    if (is_empty()) return;
    Step& step = steps.emplace_back(Step{Step::Kind::Assign, location_});
    for (const auto& [variable, value] : std::exchange(values_, {})) {
      step.variables.push_back(variable);
      step.values.push_back(value);
    }
  }

 private:
  Location location_;
  std::map<size_t, ExprPtr> values_;
};

// Moves the step's expressions into a new assignment, which is returned. The step then only reads variables.
Step hoist_values(Step& step, std::vector<Variable>& variables) {
  Step assign{Step::Kind::Assign, step.location};
  for (ExprPtr& value : step.values) {
    if (value->operands.empty()) continue;
    assign.variables.push_back(variables.size());
    assign.values.push_back(value);
    variables.push_back({step.kind == Step::Kind::If ? "condition" : "next", value->type});
    value = make_leaf(Op::Variable, value->type, assign.variables.back(), value->location);
  }
  return assign;
}

void merge_runs(std::vector<Step>& steps, std::vector<Variable>& variables) {
  std::vector<Step> merged;
  Run run;
  for (Step& step : steps) {
    if (step.kind == Step::Kind::Assign && !has_call(step)) {
      run.add(step);
      continue;
    }
    if (!run.is_empty() && !has_call(step)) run.add(hoist_values(step, variables));
    run.end(merged);
    merge_runs(step.body, variables);
    merge_runs(step.tail, variables);
    merged.push_back(std::move(step));
  }
  run.end(merged);
  steps = std::move(merged);
}

bool names_variable(const Expr& node) { return node.op == Op::Variable || node.op == Op::Element; }

std::vector<bool> needed_variables(Function& function) {
  std::vector<bool> is_needed;
  for (const Variable& variable : function.variables)
    is_needed.push_back(variable.state_slot || variable.length);
  for (const size_t argument : function.arguments) is_needed[argument] = true;
  for (const size_t result : function.results) is_needed[result] = true;
  for (const Step* step : steps_of(function.body)) {
    for (const ExprPtr& node : in_evaluation_order(step->values)) {
      if (names_variable(*node)) is_needed[node->slot] = true;
    }
    if (!has_call(*step)) continue;
    for (const size_t variable : step->variables) is_needed[variable] = true;
  }
  return is_needed;
}

void keep_variables(Function& function, const std::vector<bool>& is_kept) {
  std::vector<size_t> number;
  for (Variable& variable : std::exchange(function.variables, {})) {
    number.push_back(function.variables.size());
    if (is_kept[number.size() - 1]) function.variables.push_back(std::move(variable));
  }
  for (size_t& argument : function.arguments) argument = number[argument];
  for (size_t& result : function.results) result = number[result];
  for (Step* step : steps_of(function.body)) {
    for (size_t at = step->variables.size(); at-- > 0;) {
      if (is_kept[std::exchange(step->variables[at], number[step->variables[at]])]) continue;
      step->variables.erase(step->variables.begin() + static_cast<ptrdiff_t>(at));
      step->values.erase(step->values.begin() + static_cast<ptrdiff_t>(at));
    }
    step->values = rewrite(step->values, [&](const ExprPtr& node) -> ExprPtr {
      if (!names_variable(*node)) return node;
      Expr renumbered = *node;
      renumbered.slot = number[node->slot];
      return std::make_shared<Expr>(std::move(renumbered));
    });
  }
}

void append_steps(std::vector<Step>& body, std::vector<Step*>& steps) {
  for (Step& step : body) {
    steps.push_back(&step);
    append_steps(step.body, steps);
    append_steps(step.tail, steps);
  }
}

}  // namespace

Function with_merged_blocks(Function function) {
  merge_runs(function.body, function.variables);
  for (size_t count = 0; std::exchange(count, function.variables.size()) != function.variables.size();)
    keep_variables(function, needed_variables(function));
  return function;
}

std::vector<Step*> steps_of(std::vector<Step>& body) {
  std::vector<Step*> steps;
  append_steps(body, steps);
  return steps;
}

}  // namespace kpnc
