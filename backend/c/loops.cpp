#include "backend/c/loops.hpp"

namespace kpnc::c {

ParameterNames claim_parameters(Names& scope, const Kernel& kernel) {
  ParameterNames names;
  for (const std::string& parameter : kernel.parameters) names[parameter] = scope.claim(parameter);
  return names;
}

std::vector<std::string> claim_counters(Names& scope, const std::vector<Counter>& counters) {
  std::vector<std::string> names;
  for (const Counter& counter : counters) {
    names.push_back(scope.claim(counter.is_descending ? "minus_" + counter.name : counter.name));
  }
  return names;
}

IndexSyntax index_syntax(ParameterNames parameters, std::vector<std::string> counters) {
  return {.counters = std::move(counters),
          .parameter = [names = std::move(parameters)](const std::string& name) { return names.at(name); },
          .min = "kpnc_min",
          .max = "kpnc_max",
          .floor_div = "kpnc_floor_div"};
}

std::string size_text(const IndexExpr& size, const IndexSyntax& syntax) {
  if (size.operands.empty()) return to_string(size, syntax);
  if (size.kind == IndexExpr::Kind::Mul)
    return fmt::format("kpnc_times({}, {})", size_text(size.operands[0], syntax),
                       size_text(size.operands[1], syntax));
  // Print any other operator as usual, by passing its operands' texts as the names of counters.
  IndexExpr outer = size;
  IndexSyntax operands = syntax;
  for (IndexExpr& operand : outer.operands) {
    if (operand.operands.empty()) continue;
    const std::string text = size_text(operand, syntax);
    operands.counters.push_back(operand.kind == IndexExpr::Kind::Mul ? text : "(" + text + ")");
    operand = IndexExpr::counter(operands.counters.size() - 1);
  }
  return to_string(outer, operands);
}

void open_if(Writer& out, const IndexExpr& condition, const IndexSyntax& syntax) {
  if (condition != 1) out.open("if ({})", to_string(condition, syntax));
}

void open_nest(Writer& out, const LoopNest& nest, const IndexSyntax& syntax, Counters counters) {
  open_if(out, nest.guard, syntax);
  for (size_t level = 0; level < nest.loops.size(); ++level) {
    const Loop& loop = nest.loops[level];
    const std::string& counter = syntax.counters.at(level);
    out.open("for ({}{} = {}; {}; {})", counters == Counters::Declare ? "int64_t " : "", counter,
             to_string(loop.first, syntax),
             to_string(IndexExpr::make(IndexExpr::Kind::Le, {IndexExpr::counter(level), loop.last}), syntax),
             loop.step == 1 ? "++" + counter : fmt::format("{} += {}", counter, loop.step));
    open_if(out, loop.guard, syntax);
  }
}

}  // namespace kpnc::c
