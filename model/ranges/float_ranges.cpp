// Rounding is monotonic, so an operation on the ends of its operands' ranges gives the ends of the result's.
#include "model/ranges/float_ranges.hpp"

#include <algorithm>
#include <cmath>

#include "model/scalar/arithmetic.hpp"

namespace kpnc {
namespace {

using Bound = ValueRange::Bound;

constexpr int kAnyPlaces = ValueRange::kAnyPlaces;
// A nonzero multiple of 2^-120 cannot underflow to zero, even as a single.
constexpr int kPlacesOfNormalNumbers = 120;
constexpr ValueRange kPlus{0, INFINITY, kAnyPlaces, true};

bool holds_zero(const ValueRange& x) { return x.low <= 0 && x.high >= 0; }
bool is_unbounded(const ValueRange& x) { return std::isinf(x.magnitude()); }

// Evaluates the operation at the four pairs of ends. A pair that gives NaN, such as 0 * Inf, counts as 0: the
// other pairs supply the infinite ends.
ValueRange over_corners(const Expr& node, const ValueRange& a, const ValueRange& b) {
  ValueRange range{INFINITY, -INFINITY, std::max(a.places, b.places), a.may_be_nan || b.may_be_nan};
  for (const Bound x : {a.low, a.high}) {
    for (const Bound y : {b.low, b.high}) {
      const Value operands[] = {Value::of_float(static_cast<double>(x)),
                                Value::of_float(static_cast<double>(y))};
      const double corner = apply(node.op, node.type, node.type, operands).as_float();
      range.may_be_nan |= std::isnan(corner);
      range.low = std::min<Bound>(range.low, std::isnan(corner) ? 0 : corner);
      range.high = std::max<Bound>(range.high, std::isnan(corner) ? 0 : corner);
    }
  }
  return range;
}

ValueRange of_product(const Expr& node, const ValueRange& a, const ValueRange& b) {
  ValueRange range = over_corners(node, a, b);
  range.places = std::min(a.places + b.places, kAnyPlaces);
  range.may_be_nan |= (holds_zero(a) && is_unbounded(b)) || (holds_zero(b) && is_unbounded(a));
  const auto zero_times_minus = [](const ValueRange& x, const ValueRange& y) {
    return holds_zero(x) && !y.is_plus();
  };
  range.may_be_minus_zero = zero_times_minus(a, b) || zero_times_minus(b, a) || a.may_be_minus_zero ||
                            b.may_be_minus_zero ||
                            (range.places > kPlacesOfNormalNumbers && !(a.is_plus() && b.is_plus()));
  return range;
}

ValueRange of_quotient(const Expr& node, const ValueRange& a, const ValueRange& b) {
  const bool are_plus = a.is_plus() && b.is_plus();
  if (holds_zero(b)) {
    if (a.low < 0 || !b.is_plus()) return ValueRange::of(node.type);
    return {0, INFINITY, kAnyPlaces, true, !are_plus};
  }
  ValueRange range = over_corners(node, a, b);
  int exponent = 0;
  const bool is_power_of_two = b.low == b.high && std::frexp(b.magnitude(), &exponent) == 0.5;
  range.places = is_power_of_two ? std::min(a.places + std::max(exponent - 1, 0), kAnyPlaces) : kAnyPlaces;
  range.may_be_minus_zero =
      !are_plus && (a.may_be_minus_zero || b.low < 0 || range.places > kPlacesOfNormalNumbers);
  return range;
}

// min and max return the other operand where one is NaN.
ValueRange of_extreme(const Expr& node, const ValueRange& a, const ValueRange& b) {
  ValueRange range = over_corners(node, a, b);
  if (a.may_be_nan) range = hull(range, b);
  if (b.may_be_nan) range = hull(range, a);
  range.may_be_nan = a.may_be_nan && b.may_be_nan;
  range.may_be_minus_zero = a.may_be_minus_zero || b.may_be_minus_zero;
  return range;
}

ValueRange of_conversion(const Type& to, ValueRange range) {
  const auto rounded = [&](Bound x) {
    return to == Kind::F32 ? Bound{static_cast<float>(x)} : Bound{static_cast<double>(x)};
  };
  range.may_be_minus_zero |= to == Kind::F32 && range.low < 0 && range.places > kPlacesOfNormalNumbers;
  range.low = rounded(range.low);
  range.high = rounded(range.high);
  return range;
}

ValueRange magnitude_of(const ValueRange& a) {
  return {std::max({a.low, -a.high, 0.0L}), a.magnitude(), a.places, a.may_be_nan};
}

}  // namespace

std::optional<ValueRange> modulus_range(const Type& type, const ValueRange& a, const ValueRange& m) {
  const int places = std::max(a.places, m.places);
  const Bound limit = std::ldexp(1.0L, (type == Kind::F32 ? 22 : 51) - places);
  if (a.may_be_nan || m.may_be_nan || m.low <= 0 || std::max(a.magnitude(), m.high) >= limit)
    return std::nullopt;
  return ValueRange{0, m.high - std::ldexp(1.0L, -places), places};
}

ValueRange float_range(const Expr& node, const ValueRange& a, const ValueRange& b) {
  switch (node.op) {
    case Op::Convert: return of_conversion(node.type, a);
    case Op::Add:
    case Op::Sub: {
      ValueRange range = over_corners(node, a, b);
      range.may_be_minus_zero =
          a.may_be_minus_zero && (node.op == Op::Add ? b.may_be_minus_zero : holds_zero(b));
      return range;
    }
    case Op::Mul: return of_product(node, a, b);
    case Op::Div: return of_quotient(node, a, b);
    case Op::Neg: return {-a.high, -a.low, a.places, a.may_be_nan, holds_zero(a)};
    case Op::Abs: return magnitude_of(a);
    case Op::Min:
    case Op::Max:
    case Op::Fmin:
    case Op::Fmax: return of_extreme(node, a, b);
    case Op::Floor:
    case Op::Ceil:
    case Op::Round:
    case Op::Trunc:
    case Op::Rint: {
      ValueRange range = over_corners(node, a, a);
      range.places = 0;
      range.may_be_minus_zero = a.may_be_minus_zero || (node.op != Op::Floor && a.low < 0 && a.places > 0);
      return range;
    }
    case Op::Sqrt: {
      const ValueRange root{std::max(a.low, 0.0L), std::max(a.high, 0.0L)};
      const ValueRange range = over_corners(node, root, root);
      return {range.low, range.high, kAnyPlaces, a.may_be_nan || a.low < 0, a.may_be_minus_zero};
    }
    case Op::Copysign:
      if (b.is_plus() && !b.may_be_nan) return magnitude_of(a);
      return {-a.magnitude(), a.magnitude(), a.places, a.may_be_nan, holds_zero(a)};
    case Op::Exp:
    case Op::Exp2:
    case Op::Hypot:
    case Op::OwnHypot:
    case Op::Cosh: return kPlus;
    case Op::Pow: {
      const bool is_even = b.low == b.high && std::fmod(b.low, 2) == 0;
      return is_even || a.is_plus() ? kPlus : ValueRange::of(node.type);
    }
    default: return ValueRange::of(node.type);
  }
}

}  // namespace kpnc
