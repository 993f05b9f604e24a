#include "transform/circuit/options.hpp"

#include <algorithm>

namespace kpnc {
namespace {

Range bounds_of(const IndexExpr& expr, const RegisterMap& registers) {
  using enum IndexExpr::Kind;
  std::vector<Range> operands;
  for (const IndexExpr& operand : expr.operands) operands.push_back(bounds_of(operand, registers));
  if (expr.kind == Constant) return {expr.value, expr.value};
  if (expr.kind == Parameter) {
    return std::ranges::find_if(
               registers.ports,
               [&](const RegisterPort& port) { return !port.array && port.variable == expr.name; })
        ->values;
  }
  if (expr.kind == Neg) return {-operands[0].high, -operands[0].low};
  if (expr.kind == Select) return hull(operands[1], operands[2]);
  if (expr.kind == Rem) return {0, operands[1].high - 1};
  if (expr.kind > Select) return {0, 1};
  // The other operations are monotonic in each operand, so their extremes lie at the corners.
  std::vector<int64_t> corners;
  for (const WideInt a : {operands[0].low, operands[0].high}) {
    for (const WideInt b : {operands[1].low, operands[1].high})
      corners.push_back(apply_binary(expr.kind, static_cast<int64_t>(a), static_cast<int64_t>(b)));
  }
  return {std::ranges::min(corners), std::ranges::max(corners)};
}

}  // namespace

ParameterValues CircuitOptions::largest_sizes() const {
  ParameterValues largest = sizes;
  for (const RegisterPort& port : registers.ports) {
    if (!port.array) largest[port.variable] = static_cast<int64_t>(port.values.high);
  }
  return largest;
}

int64_t CircuitOptions::most(const IndexExpr& expr) const {
  return static_cast<int64_t>(bounds_of(at_sizes(expr, sizes), registers).high);
}

}  // namespace kpnc
