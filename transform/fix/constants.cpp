#include "transform/fix/constants.hpp"

#include <cmath>

#include "model/ranges/value_range.hpp"

namespace kpnc::fix {

bool is_beyond_numbers(double number) { return std::isnan(number) || std::abs(number) >= 0x1p64; }

bool is_short(double number) { return !is_beyond_numbers(number) && std::fmod(number, 0x1p-8) == 0; }

int places_of(double number) { return ValueRange::of(Kind::F64, Value::of_float(number)).places; }

std::optional<double> constant_float(const Expr& node) {
  return node.op == Op::Constant && node.type.is_float() ? std::optional(node.value.as_float())
                                                         : std::nullopt;
}

std::optional<std::pair<size_t, double>> as_shift(const Expr& node) {
  if (node.op != Op::Mul && node.op != Op::Div) return std::nullopt;
  for (size_t side = node.op == Op::Div ? 1 : 0; side < 2; ++side) {
    const std::optional<double> number = constant_float(*node.operands[side]);
    int exponent = 0;
    if (!number || std::abs(std::frexp(*number, &exponent)) != 0.5) continue;
    // A factor may be very small, since double(fi) is the stored integer times 2^-fraction_length.
    if (exponent <= 64 && exponent >= (node.op == Op::Mul ? -fixed::kLongestFraction : -64))
      return std::pair(1 - side, node.op == Op::Div ? 1 / *number : *number);
  }
  return std::nullopt;
}

std::optional<fixed::Rounding> rounding_of(const Expr& node) {
  using fixed::Rounding;
  if (node.operands.size() != 1 || !node.operands[0]->type.is_float()) return std::nullopt;
  switch (node.op) {
    case Op::Floor: return Rounding::Floor;
    case Op::Ceil: return Rounding::Ceiling;
    case Op::Round:
    case Op::Saturate: return Rounding::Round;
    case Op::Trunc: return Rounding::Zero;
    case Op::Rint: return Rounding::Convergent;
    case Op::Convert: return node.type.is_integer() ? std::optional(Rounding::Zero) : std::nullopt;
    default: return std::nullopt;
  }
}

const Expr* rounded_division(const Expr& node) {
  if (!rounding_of(node)) return nullptr;
  const Expr& operand = *node.operands[0];
  return operand.op == Op::Div && !as_shift(operand) ? &operand : nullptr;
}

}  // namespace kpnc::fix
