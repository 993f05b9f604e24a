#include "frontend/matlab/values/exact_numbers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kpnc::matlab {

ExprPtr cast_expr(const ExprPtr& expr, const Type& type) {
  const bool saturates = type.is_integer() && expr->type != Kind::Bool;
  return make_conversion(saturates ? Op::Saturate : Op::Convert, type, expr);
}

bool is_exact_in_binary(const Ratio& ratio) {
  return std::has_single_bit(static_cast<uint64_t>(ratio.denominator));
}

bool fits_integer(double number, const Type& type) {
  return number == std::floor(number) && number >= static_cast<double>(type.lowest()) &&
         number < static_cast<double>(type.highest()) + 1;
}

ExprPtr as_integer(const Scalar& x) {
  if (!x.type().is_float()) return x.real;
  if (const std::optional<Index> whole = x.whole()) return whole->expr();
  const bool is_widened = x.type() == Kind::F64 && x.real->op == Op::Convert &&
                          !x.real->operands[0]->type.is_float() && x.real->operands[0]->type.bits() < 64;
  return is_widened ? x.real->operands[0] : nullptr;
}

ExprPtr exactly_in(const Scalar& x, const Type& type) {
  if (x.type() == type) return x.real;
  if (const std::optional<double> number = x.constant())
    return fits_integer(*number, type) ? cast_expr(x.real, type) : nullptr;
  const ExprPtr integer = as_integer(x);
  if (!integer || integer->type.lowest() < type.lowest() || integer->type.highest() > type.highest())
    return nullptr;
  return make_conversion(Op::Convert, type, integer);
}

Index clamped(const Index& index, const Type& type) {
  const auto highest = static_cast<int64_t>(std::min<uint64_t>(type.highest(), Index::kUnbounded));
  return min(max(index, std::max(type.lowest(), -Index::kUnbounded)), highest);
}

Index round_ratio(Op how, const Ratio& ratio) {
  const Index& numerator = ratio.numerator;
  const int64_t denominator = ratio.denominator;
  if (denominator == 1) return numerator;
  if (how == Op::Floor) return floor_div(numerator, denominator);
  if (how == Op::Ceil) return floor_div(numerator + (denominator - 1), denominator);
  const int64_t half = how == Op::Round ? denominator : 0;
  const auto away_from_zero = [&](const Index& size) { return floor_div(size * 2 + half, 2 * denominator); };
  return Index::select((numerator >= 0).simplified(), away_from_zero(numerator), -away_from_zero(-numerator));
}

}  // namespace kpnc::matlab
