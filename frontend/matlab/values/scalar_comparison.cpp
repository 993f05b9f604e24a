// Comparisons of scalars, and their minimum and maximum.
#include <algorithm>

#include "frontend/matlab/values/exact_numbers.hpp"
#include "frontend/matlab/values/fi_scalar.hpp"
#include "frontend/matlab/values/scalar.hpp"

namespace kpnc::matlab {
namespace {

Condition compare_indices(Op comparison, const Index& a, const Index& b) {
  switch (comparison) {
    case Op::Eq: return equal(a, b);
    case Op::Ne: return !equal(a, b);
    case Op::Lt: return a < b;
    case Op::Le: return a <= b;
    case Op::Gt: return a > b;
    default: return a >= b;
  }
}

// A double cannot tell neighbouring 64-bit integers apart, so where the doubles tie, integers decide.
Condition compare_with_long(Op comparison, const Scalar& a, const Scalar& b) {
  const ExprPtr x = cast_expr(a.real, Kind::F64);
  const ExprPtr y = cast_expr(b.real, Kind::F64);
  const Type type = a.type().is_float() ? b.type() : b.type().is_float() ? a.type() : Kind::U64;
  ExprPtr on_tie = make_op(comparison, {cast_expr(a.real, type), cast_expr(b.real, type)});
  if (a.type().is_float() || b.type().is_float()) {
    // The largest integers round up to a double that exceeds them all.
    const ExprPtr is_beyond =
        make_op(Op::Eq, {x, make_number(Kind::F64, static_cast<double>(type.highest()))});
    on_tie = make_op(
        Op::Select,
        {is_beyond, make_op(comparison, {make_bool(a.type().is_float()), make_bool(b.type().is_float())}),
         on_tie});
  }
  return Condition(make_op(Op::Select, {make_op(Op::Eq, {x, y}), on_tie, make_op(comparison, {x, y})}));
}

}  // namespace

Condition compare(Op comparison, const Scalar& a, const Scalar& b) {
  if (a.imaginary || b.imaginary) {
    const Condition by_real = compare(comparison, real_part(a), real_part(b));
    if (comparison != Op::Eq && comparison != Op::Ne) return by_real;
    const Condition by_imaginary = compare(comparison, imaginary_part(a), imaginary_part(b));
    return comparison == Op::Eq ? by_real && by_imaginary : by_real || by_imaginary;
  }
  if (a.fi || b.fi) return compare_with_fi(comparison, a, b);
  if ((a.ratio || a.truth) && (b.ratio || b.truth)) {
    const std::optional<Ratio> x = a.is_whole() ? Ratio{*a.whole()} : a.ratio;
    const std::optional<Ratio> y = b.is_whole() ? Ratio{*b.whole()} : b.ratio;
    if (x && y && (is_exact_in_binary(*x) || is_exact_in_binary(*y))) {
      return compare_indices(comparison, x->numerator * y->denominator, y->numerator * x->denominator);
    }
  }
  for (const Type& type : {a.type(), b.type(), Type(Kind::I64)}) {
    arithmetic_type(type, type);
    if (type.is_float()) continue;
    if (const ExprPtr x = exactly_in(a, type), y = exactly_in(b, type); x && y) {
      return Condition(make_op(comparison, {x, y}));
    }
  }
  const auto is_long = [](const Scalar& x) { return x.type().is_integer() && x.type().bits() == 64; };
  if (is_long(a) || is_long(b)) return compare_with_long(comparison, a, b);
  const Type type =
      a.type().is_integer() || b.type().is_integer() ? Kind::F64 : arithmetic_type(a.type(), b.type());
  return Condition(make_op(comparison, {cast_expr(a.real, type), cast_expr(b.real, type)}));
}

Condition is_nan(const Scalar& x) {
  if (x.imaginary) return is_nan(real_part(x)) || is_nan(imaginary_part(x));
  return x.type().is_float() && !x.ratio ? Condition(make_op(Op::Ne, {x.real, x.real})) : false;
}

Scalar extreme(Op which, const Scalar& a, const Scalar& b) {
  if (a.type() == Kind::Bool && b.type() == Kind::Bool) {
    return Scalar::logical(which == Op::Min ? is_nonzero(a) && is_nonzero(b)
                                            : is_nonzero(a) || is_nonzero(b));
  }
  const Type type = arithmetic_type(a.type(), b.type());
  const Scalar x = convert(a, type);
  const Scalar y = convert(b, type);
  ensure(!x.imaginary && !y.imaginary, "only real numbers have an order of their own");
  // min and max ignore NaN, which the conversion to an integer has turned into 0.
  if (type.is_integer() && is_nan(a).constant() == true) return y;
  if (type.is_integer() && is_nan(b).constant() == true) return x;
  Scalar result = Scalar::of(make_op(which, {x.real, y.real}));
  if (result.is_constant() || !x.ratio || !y.ratio || !is_exact_in_binary(*x.ratio) ||
      !is_exact_in_binary(*y.ratio)) {
    return result;
  }
  const int64_t denominator = std::max(x.ratio->denominator, y.ratio->denominator);
  const Index first = x.ratio->numerator * (denominator / x.ratio->denominator);
  const Index second = y.ratio->numerator * (denominator / y.ratio->denominator);
  result.ratio = Ratio{which == Op::Min ? min(first, second) : max(first, second), denominator};
  return type == Kind::F64 && denominator == 1 ? Scalar::counting(result.ratio->numerator) : result;
}

}  // namespace kpnc::matlab
