#include "model/scalar/straight_line.hpp"

#include <fmt/core.h>

namespace kpnc {
namespace {

constexpr int kMostIterations = 1024;

using Variables = std::vector<std::vector<ExprPtr>>;  // A scalar is an array of one.

class Unroller {
 public:
  explicit Unroller(const Function& function) : function_(function) {}

  // Returns whether the steps break out of a loop.
  bool run(const std::vector<Step>& steps, Variables& variables) const {
    for (const Step& step : steps) {
      if (step.kind == Step::Kind::Break || run(step, variables)) return true;
    }
    return false;
  }

 private:
  [[noreturn]] void refuse(const Location& location, std::string_view cause) const {
    throw UserError("operator-library", location,
                    fmt::format("{} {}, which an operator cannot", function_.name, cause),
                    "Write it with arithmetic, tests, and short loops of a fixed length.");
  }

  // The element at a constant offset, or null if that is outside the array.
  ExprPtr* cell(std::vector<ExprPtr>& cells, const ExprPtr& offset, const Step& step) const {
    if (offset->op != Op::Constant) refuse(step.location, "has a subscript that depends on data");
    return offset->value.bits < cells.size() ? &cells[offset->value.bits] : nullptr;
  }

  std::vector<ExprPtr> evaluate(const Step& step, Variables& variables) const {
    return rewrite(step.values, [&](const ExprPtr& node) {
      if (node->op == Op::Call) refuse(step.location, "calls a function with a body of its own");
      if (node->op == Op::Variable) return variables[node->slot][0];
      if (node->op != Op::Element) return node;
      const ExprPtr* element = cell(variables[node->slot], node->operands[0], step);
      return element != nullptr ? *element : make_constant(node->type);
    });
  }

  bool branch(const Step& step, const ExprPtr& condition, Variables& variables) const {
    if (condition->op == Op::Constant)
      return run(condition->value.as_bool() ? step.body : step.tail, variables);
    const auto fails = [](const std::vector<Step>& steps) {
      return !steps.empty() && steps[0].kind == Step::Kind::Fail;
    };
    if (fails(step.body)) return run(step.tail, variables);
    if (fails(step.tail)) return run(step.body, variables);
    Variables taken = variables;
    if (run(step.body, taken) || run(step.tail, variables))
      refuse(step.location, "loops for as long as the data say");
    for (size_t variable = 0; variable < variables.size(); ++variable) {
      for (size_t at = 0; at < variables[variable].size(); ++at) {
        ExprPtr& value = variables[variable][at];
        value = make_op(Op::Select, {condition, taken[variable][at], value}, step.location);
      }
    }
    return false;
  }

  bool run(const Step& step, Variables& variables) const {
    const std::vector<ExprPtr> values = evaluate(step, variables);
    switch (step.kind) {
      case Step::Kind::Assign:
        for (size_t at = 0; at < step.variables.size(); ++at) variables[step.variables[at]][0] = values[at];
        return false;
      case Step::Kind::Store:
        if (ExprPtr* element = cell(variables[step.variables[0]], values[0], step)) *element = values[1];
        return false;
      case Step::Kind::If: return branch(step, values[0], variables);
      case Step::Kind::Loop:
        for (int iteration = 0; !run(step.body, variables); ++iteration) {
          if (iteration == kMostIterations) refuse(step.location, "has a long loop");
          run(step.tail, variables);
        }
        return false;
      case Step::Kind::Warn: return false;
      case Step::Kind::Fail: refuse(step.location, fmt::format("stops with an error ({})", step.message));
      default: refuse(step.location, "jumps");
    }
  }

  const Function& function_;
};

}  // namespace

std::vector<ExprPtr> straight_line(const Function& function) {
  Variables variables;
  for (const Variable& variable : function.variables)
    variables.emplace_back(variable.length.value_or(1), make_constant(variable.type));
  for (size_t at = 0; at < function.arguments.size(); ++at)
    variables[function.arguments[at]][0] =
        make_leaf(Op::Variable, function.variables[function.arguments[at]].type, at);
  Unroller(function).run(function.body, variables);
  std::vector<ExprPtr> results;
  for (const size_t result : function.results) results.push_back(variables[result][0]);
  return results;
}

}  // namespace kpnc
