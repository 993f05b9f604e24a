// The four operations on scalars, rounding, remainders and magnitudes.
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "frontend/matlab/values/exact_numbers.hpp"
#include "frontend/matlab/values/scalar.hpp"
#include "frontend/matlab/values/signs.hpp"

namespace kpnc::matlab {
namespace {

// Keeps isl's coefficients small.
constexpr int64_t kLargestDenominator = 1 << 20;

// Whether the operation on doubles may give -0, which a Ratio cannot show. -2 * k does at k = 0.
bool may_give_minus_zero(Op op, const Ratio& a, const Ratio& b, const Index& result) {
  if (op == Op::Add) return a.may_be_minus_zero && b.may_be_minus_zero;
  if (op == Op::Sub) return a.may_be_minus_zero && !holds(!equal(b.numerator, 0));
  if (a.may_be_minus_zero || b.may_be_minus_zero) return true;
  if (a.numerator.least() > 0 || b.numerator.least() > 0) return false;
  return !holds(a.numerator >= 0 && b.numerator >= 0) && !holds(!equal(result, 0));
}

// The exact result, if the rounded double has the same floor and compares the same. Otherwise nothing.
std::optional<Ratio> combine_ratios(Op op, const Ratio& a, const Ratio& b) {
  const bool both_exact = is_exact_in_binary(a) && is_exact_in_binary(b);
  Ratio result;
  if (op == Op::Add || op == Op::Sub) {
    if (!both_exact && a.denominator != 1 && b.denominator != 1) return std::nullopt;
    result.denominator = std::lcm(a.denominator, b.denominator);
    result.numerator = a.numerator * (result.denominator / a.denominator) +
                       b.numerator * (result.denominator / b.denominator * (op == Op::Add ? 1 : -1));
  } else if (op == Op::Mul && both_exact) {
    result = {a.numerator * b.numerator, a.denominator * b.denominator};
  } else if (const int64_t divisor = b.numerator.constant().value_or(0);
             op == Op::Div && both_exact && divisor != 0 && std::abs(divisor) <= kLargestDenominator) {
    result = {a.numerator * (divisor < 0 ? -b.denominator : b.denominator),
              a.denominator * std::abs(divisor)};
  } else {
    return std::nullopt;
  }
  // Only a product makes an affine value outgrow a double.
  const bool is_exact = (result.numerator.is_static() && op != Op::Mul) || result.numerator.fits_in_double();
  return is_exact && result.denominator <= kLargestDenominator ? std::optional(result) : std::nullopt;
}

ExprPtr integer_arithmetic(Op op, const Scalar& a, const Scalar& b, const Type& type) {
  const auto saturating =
      static_cast<Op>(static_cast<int>(op) - static_cast<int>(Op::Add) + static_cast<int>(Op::AddSat));
  if (const ExprPtr x = exactly_in(a, type), y = exactly_in(b, type); x && y)
    return make_op(saturating, {x, y});
  if (a.constant() && !b.constant() && (op == Op::Add || op == Op::Mul))
    return integer_arithmetic(op, b, a, type);
  if (const std::optional<double> number = b.constant(); number && a.type() == type) {
    if ((op == Op::Add || op == Op::Sub) && fits_integer(-*number, type)) {
      return make_op(op == Op::Add ? Op::SubSat : Op::AddSat, {a.real, make_number(type, -*number)});
    }
    int exponent = 0;
    if ((op == Op::Mul || op == Op::Div) && std::frexp(*number, &exponent) == 0.5 &&
        fits_integer(1 / *number, type)) {
      return make_op(op == Op::Mul ? Op::DivSat : Op::MulSat, {a.real, make_number(type, 1 / *number)});
    }
  }
  if (const ExprPtr x = exactly_in(a, Kind::I64), y = exactly_in(b, Kind::I64); x && y) {
    return cast_expr(make_op(saturating, {x, y}), type);
  }
  if (type.bits() == 64) {
    refuse(
        "inexact",
        fmt::format("arithmetic between {} and a double needs more precision than a double has", type.name()),
        fmt::format("Convert one operand, with {}(...) or double(...).", type.name()));
  }
  return cast_expr(make_op(op, {cast_expr(a.real, Kind::F64), cast_expr(b.real, Kind::F64)}), type);
}

Scalar real_arithmetic(Op op, const Scalar& a, const Scalar& b) {
  ensure(!a.fi && !b.fi, "a fi has arithmetic of its own");
  const Type type = arithmetic_type(a.type(), b.type());
  Scalar result =
      Scalar::of(type.is_integer() ? integer_arithmetic(op, a, b, type)
                                   : make_op(op, {cast_expr(a.real, type), cast_expr(b.real, type)}));
  if (result.is_constant() || type == Kind::F32) return result;
  const auto ratio_of = [](const Scalar& x) {
    return x.truth && x.truth->is_static() ? Ratio{*x.whole()} : x.ratio;
  };
  if (!(a.ratio || a.truth) || !(b.ratio || b.truth)) return result;
  const std::optional<Ratio> left = ratio_of(a);
  const std::optional<Ratio> right = ratio_of(b);
  if (left && right) result.ratio = combine_ratios(op, *left, *right);
  if (!result.ratio) return result;
  if (type.is_integer()) {
    result.ratio = Ratio{clamped(round_ratio(Op::Round, *result.ratio), type)};
    return result;
  }
  Ratio& ratio = *result.ratio;
  ratio.may_be_minus_zero = may_give_minus_zero(op, *left, *right, ratio.numerator);
  return ratio.denominator == 1 && !ratio.may_be_minus_zero ? Scalar::counting(ratio.numerator) : result;
}

Scalar add_or_subtract(Op op, const Scalar& a, const Scalar& b) {
  if (!a.imaginary && !b.imaginary) return real_arithmetic(op, a, b);
  return make_complex(real_arithmetic(op, real_part(a), real_part(b)),
                      real_arithmetic(op, imaginary_part(a), imaginary_part(b)));
}

// Refuses complex integers: each partial product would saturate by itself, and MATLAB defines no result.
void check_are_floats(const Scalar& a, const Scalar& b, const char* operation) {
  if (!arithmetic_type(a.type(), b.type()).is_integer()) return;
  refuse("complex", fmt::format("this {} of complex integers is not supported", operation),
         "Convert them with fi(...) or double(...).");
}

// complex(1, 0) / 0 is Inf, not Inf + NaNi: MATLAB takes a number with a zero imaginary part as real.
Scalar divided_by_real(const Scalar& a, const Scalar& b) {
  if (!a.imaginary) return a / b;
  const Scalar part = imaginary_part(a) / b;
  const Condition is_quotient =
      std::isnormal(b.constant().value_or(0)) || (b.ratio && holds(b.ratio->numerator > 0))
          ? Condition(true)
          : has_imaginary_part(a);
  return make_complex(real_part(a) / b, select(is_quotient, part, Scalar::number(0, part.type())));
}

// Octave's rule: a quotient within rounding of a whole number leaves nothing, unless the divisor is whole.
ExprPtr float_remainder(Op rounding, const ExprPtr& x, const ExprPtr& y) {
  const ExprPtr zero = make_constant(x->type);
  const ExprPtr quotient = make_op(Op::Div, {x, y});
  const ExprPtr nearest = make_op(Op::Round, {quotient});
  const ExprPtr distance =
      make_op(Op::Abs, {make_op(Op::Div, {make_op(Op::Sub, {quotient, nearest}), nearest})});
  const double epsilon =
      x->type == Kind::F32 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  const ExprPtr divides = make_op(Op::And, {make_op(Op::Ne, {make_op(Op::Round, {y}), y}),
                                            make_op(Op::Lt, {distance, make_number(x->type, epsilon)})});
  const ExprPtr rest = make_op(Op::Sub, {x, make_op(Op::Mul, {y, make_op(rounding, {quotient})})});
  ExprPtr with_sign =
      make_op(Op::Copysign, {make_op(Op::Select, {divides, zero, rest}), rounding == Op::Floor ? y : x});
  // mod(-2, -2) is 0, and not -0.
  if (!is_never_negative(y)) with_sign = make_op(Op::Select, {make_op(Op::Eq, {x, y}), rest, with_sign});
  return make_op(Op::Select, {make_op(Op::Eq, {y, zero}),
                              rounding == Op::Floor ? x : make_number(x->type, NAN), with_sign});
}

ExprPtr integer_remainder(Op rounding, const ExprPtr& x, const ExprPtr& y) {
  const ExprPtr zero = make_constant(x->type);
  ExprPtr rest = make_op(Op::Rem, {x, y});
  const bool is_mask = y->op == Op::Constant && y->value.as_int() > 0 && std::has_single_bit(y->value.bits);
  if (is_mask && (rounding == Op::Floor || !x->type.is_signed())) {
    return make_op(Op::And, {x, make_constant(x->type, {y->value.bits - 1})});
  }
  if (rounding == Op::Trunc) return rest;
  if (x->type.is_signed()) {
    const ExprPtr signs_differ =
        make_op(Op::Select,
                {make_op(Op::Lt, {y, zero}), make_op(Op::Gt, {rest, zero}), make_op(Op::Lt, {rest, zero})});
    rest = make_op(Op::Select, {signs_differ, make_op(Op::Add, {rest, y}), rest});
  }
  return make_op(Op::Select, {make_op(Op::Eq, {y, zero}), x, rest});
}

}  // namespace

Scalar operator+(const Scalar& a, const Scalar& b) { return add_or_subtract(Op::Add, a, b); }

Scalar operator-(const Scalar& a, const Scalar& b) { return add_or_subtract(Op::Sub, a, b); }

Scalar operator*(const Scalar& a, const Scalar& b) {
  if (!a.imaginary && !b.imaginary) return real_arithmetic(Op::Mul, a, b);
  if (!a.imaginary) return make_complex(a * real_part(b), a * imaginary_part(b));
  if (!b.imaginary) return b * a;
  check_are_floats(a, b, "product");
  return make_complex(real_part(a) * real_part(b) - imaginary_part(a) * imaginary_part(b),
                      real_part(a) * imaginary_part(b) + imaginary_part(a) * real_part(b));
}

Scalar operator/(const Scalar& a, const Scalar& b) {
  if (!a.imaginary && !b.imaginary) return real_arithmetic(Op::Div, a, b);
  if (!b.imaginary) return divided_by_real(a, b);
  check_are_floats(a, b, "quotient");
  // Smith's method, which scales by the larger part so that nothing overflows on the way.
  const Condition is_wide = compare(Op::Ge, magnitude(real_part(b)), magnitude(imaginary_part(b)));
  const Scalar larger = select(is_wide, real_part(b), imaginary_part(b));
  const Scalar smaller = select(is_wide, imaginary_part(b), real_part(b));
  const Scalar slope = smaller / larger;
  const Scalar first = select(is_wide, real_part(a), imaginary_part(a));
  const Scalar second = select(is_wide, imaginary_part(a), real_part(a));
  const Scalar across = second - first * slope;
  const Condition is_complex = has_imaginary_part(b);
  return divided_by_real(
      select(is_complex, make_complex(first + second * slope, select(is_wide, across, -across)),
             convert(a, slope.type())),
      select(is_complex, larger + smaller * slope, convert(real_part(b), slope.type())));
}

Scalar operator-(const Scalar& x) {
  if (x.imaginary) return make_complex(-real_part(x), -imaginary_part(x));
  if (!x.type().is_float()) return Scalar::number(0) - x;
  Scalar result = Scalar::of(make_op(Op::Neg, {x.real}));
  if (x.ratio)
    result.ratio = Ratio{-x.ratio->numerator, x.ratio->denominator,
                         x.ratio->numerator.least() <= 0 && x.ratio->numerator.most() >= 0};
  return result;
}

Scalar rounded(Op how, const Scalar& x) {
  if (x.imaginary) return make_complex(rounded(how, real_part(x)), rounded(how, imaginary_part(x)));
  if (!x.type().is_float()) return convert(x, arithmetic_type(x.type(), x.type()));
  Scalar result = Scalar::of(make_op(how, {x.real}));
  if (!x.ratio || x.is_constant() || x.type() != Kind::F64) return result;
  const Ratio& ratio = *x.ratio;
  const Index whole = round_ratio(how, ratio);
  const bool may_rise_to_zero = how != Op::Floor && ratio.denominator > 1 && !holds(ratio.numerator >= 0);
  if (!ratio.may_be_minus_zero && !may_rise_to_zero) return Scalar::counting(whole);
  result.ratio = Ratio{whole, 1, true};
  return result;
}

Scalar remainder(Op rounding, const Scalar& a, const Scalar& b) {
  const Type type = arithmetic_type(a.type(), b.type());
  const Scalar x = convert(a, type);
  const Scalar y = convert(b, type);
  if (x.is_whole() && y.is_whole() && type != Kind::F32) {
    const Index dividend = *x.whole();
    const Index divisor = *y.whole();
    if (holds(divisor >= 1)) {
      const Condition is_mirrored = rounding == Op::Trunc ? (dividend < 0).simplified() : false;
      const Index rest =
          is_mirrored.constant() == false
              ? modulo(dividend, divisor)
              : Index::select(is_mirrored, -modulo(-dividend, divisor), modulo(dividend, divisor));
      const bool may_be_minus_zero =
          rounding == Op::Trunc && type == Kind::F64 &&
          (is_mirrored.constant() != false || (x.ratio && x.ratio->may_be_minus_zero));
      if (!may_be_minus_zero) return convert(Scalar::counting(rest), type);
      // rem(-2, 2) is -0.
      Scalar result = Scalar::of(make_op(Op::Copysign, {Scalar::counting(rest).real, x.real}));
      result.ratio = Ratio{rest, 1, true};
      return result;
    }
  }
  return Scalar::of(type.is_float() ? float_remainder(rounding, x.real, y.real)
                                    : integer_remainder(rounding, x.real, y.real));
}

Scalar magnitude(const Scalar& x) {
  if (x.imaginary) return library_function(Op::OwnHypot, real_part(x), imaginary_part(x));
  const Scalar number = convert(x, arithmetic_type(x.type(), x.type()));
  const Type& type = number.type();
  if (number.ratio && !number.is_constant()) return extreme(Op::Max, number, -number);
  if (type.is_float()) return Scalar::of(make_op(Op::Abs, {number.real}));
  if (!type.is_signed()) return number;
  // The lowest integer has no negative, and saturates.
  const ExprPtr above_lowest = make_constant(type, Value::of_int(type.lowest() + 1));
  return Scalar::of(make_op(Op::Abs, {make_op(Op::Max, {number.real, above_lowest})}));
}

Scalar without_minus_zero(const Scalar& x) {
  if (x.imaginary)
    return make_complex(without_minus_zero(real_part(x)), without_minus_zero(imaginary_part(x)));
  if (x.ratio ? !x.ratio->may_be_minus_zero : is_never_minus_zero(x.real)) return x;
  if (x.is_whole()) return convert(Scalar::counting(*x.whole()), x.type());
  // In hardware this is far cheaper than an adder.
  const Scalar zero = Scalar::number(0, x.type());
  Scalar result = Scalar::of(make_op(Op::Select, {make_op(Op::Eq, {x.real, zero.real}), zero.real, x.real}));
  if (x.ratio) result.ratio = Ratio{x.ratio->numerator, x.ratio->denominator};
  return result;
}

}  // namespace kpnc::matlab
