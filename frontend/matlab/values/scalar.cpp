// Conversions, the four operations, comparisons and rounding.
#include "frontend/matlab/values/scalar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "frontend/matlab/values/fi_scalar.hpp"
#include "frontend/matlab/values/signs.hpp"

namespace kpnc::matlab {
namespace {

// Keeps affine values where doubles are exact, and isl's coefficients small.
constexpr double kLargestCoefficient = 0x1p32;
constexpr int64_t kLargestDenominator = 1 << 20;

ExprPtr cast(const ExprPtr& expr, const Type& type) {
  const bool saturates = type.is_integer() && expr->type != Kind::Bool;
  return make_conversion(saturates ? Op::Saturate : Op::Convert, type, expr);
}

bool is_exact_in_binary(const Ratio& ratio) {
  return std::has_single_bit(static_cast<uint64_t>(ratio.denominator));
}

bool fits(double number, const Type& type) {
  return number == std::floor(number) && number >= static_cast<double>(type.lowest()) &&
         number < static_cast<double>(type.highest()) + 1;
}

// An integer or logical expression of the same value, or null.
ExprPtr as_integer(const Scalar& x) {
  if (!x.type().is_float()) return x.real;
  if (const std::optional<Index> whole = x.whole()) return whole->expr();
  const bool is_widened = x.type() == Kind::F64 && x.real->op == Op::Convert &&
                          !x.real->operands[0]->type.is_float() && x.real->operands[0]->type.bits() < 64;
  return is_widened ? x.real->operands[0] : nullptr;
}

// The same value in an integer type, if it surely fits; or null.
ExprPtr exactly_in(const Scalar& x, const Type& type) {
  if (x.type() == type) return x.real;
  if (const std::optional<double> number = x.constant())
    return fits(*number, type) ? cast(x.real, type) : nullptr;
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

// Doubles give -0 where whole numbers give 0, as for -2 * k.
bool may_give_minus_zero(Op op, const Ratio& a, const Ratio& b, const Index& result) {
  if (op == Op::Add) return a.may_be_minus_zero && b.may_be_minus_zero;
  if (op == Op::Sub) return a.may_be_minus_zero && !holds(!equal(b.numerator, 0));
  if (a.may_be_minus_zero || b.may_be_minus_zero) return true;
  if (a.numerator.least() > 0 || b.numerator.least() > 0) return false;
  return !holds(a.numerator >= 0 && b.numerator >= 0) && !holds(!equal(result, 0));
}

// The exact result, where the rounded one in doubles has the same floor and the same order.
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
    if ((op == Op::Add || op == Op::Sub) && fits(-*number, type)) {
      return make_op(op == Op::Add ? Op::SubSat : Op::AddSat, {a.real, make_number(type, -*number)});
    }
    int exponent = 0;
    if ((op == Op::Mul || op == Op::Div) && std::frexp(*number, &exponent) == 0.5 &&
        fits(1 / *number, type)) {
      return make_op(op == Op::Mul ? Op::DivSat : Op::MulSat, {a.real, make_number(type, 1 / *number)});
    }
  }
  if (const ExprPtr x = exactly_in(a, Kind::I64), y = exactly_in(b, Kind::I64); x && y) {
    return cast(make_op(saturating, {x, y}), type);
  }
  if (type.bits() == 64) {
    refuse(
        "inexact",
        fmt::format("arithmetic between {} and a double needs more precision than a double has", type.name()),
        fmt::format("Convert one operand, with {}(...) or double(...).", type.name()));
  }
  return cast(make_op(op, {cast(a.real, Kind::F64), cast(b.real, Kind::F64)}), type);
}

Scalar real_arithmetic(Op op, const Scalar& a, const Scalar& b) {
  ensure(!a.fi && !b.fi, "a fi has arithmetic of its own");
  const Type type = arithmetic_type(a.type(), b.type());
  Scalar result = Scalar::of(type.is_integer() ? integer_arithmetic(op, a, b, type)
                                               : make_op(op, {cast(a.real, type), cast(b.real, type)}));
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

// Each step would saturate by itself, and MATLAB has no such result to follow.
void check_are_floats(const Scalar& a, const Scalar& b, const char* operation) {
  if (!arithmetic_type(a.type(), b.type()).is_integer()) return;
  refuse("complex", fmt::format("this {} of complex integers is not supported", operation),
         "Convert them with fi(...) or double(...).");
}

// The real part of a fi, or with `which` 1 its imaginary part.
Scalar part_of_fi(const Scalar& x, size_t which) {
  Scalar part{.real = which == 0 ? x.real : x.imaginary, .fi = x.fi};
  if (!x.upper.empty()) part.upper = {x.upper[which]};
  return part;
}

// A real number over 0 is real, and has no NaN for its imaginary part.
Scalar divided_by_real(const Scalar& a, const Scalar& b) {
  if (!a.imaginary) return a / b;
  const Scalar part = imaginary_part(a) / b;
  const Condition is_quotient =
      std::isnormal(b.constant().value_or(0)) || (b.ratio && holds(b.ratio->numerator > 0))
          ? Condition(true)
          : has_imaginary_part(a);
  return make_complex(real_part(a) / b, select(is_quotient, part, Scalar::number(0, part.type())));
}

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
  const ExprPtr x = cast(a.real, Kind::F64);
  const ExprPtr y = cast(b.real, Kind::F64);
  const Type type = a.type().is_float() ? b.type() : b.type().is_float() ? a.type() : Kind::U64;
  ExprPtr on_tie = make_op(comparison, {cast(a.real, type), cast(b.real, type)});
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
  // A negative number leaves 0 of itself, and not -0.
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

void refuse(DiagnosticName name, const std::string& cause, const std::string& way_out) {
  throw UserError(name, {}, cause, way_out);
}

Scalar Scalar::of(const ExprPtr& real, const ExprPtr& imaginary) {
  Scalar scalar{real, imaginary};
  const std::optional<double> number = scalar.constant();
  if (!number || std::abs(*number) > kLargestCoefficient) return scalar;
  for (int64_t denominator = 1; denominator <= 16 && !scalar.ratio; denominator *= 2) {
    const double scaled = *number * static_cast<double>(denominator);
    if (scaled == std::floor(scaled))
      scalar.ratio = Ratio{static_cast<int64_t>(scaled), denominator, scaled == 0 && std::signbit(scaled)};
  }
  return scalar;
}

Scalar Scalar::counting(const Index& index) {
  return {make_conversion(Op::Convert, Kind::F64, index.expr()), nullptr, Ratio{index}};
}

Scalar Scalar::logical(const Condition& condition) {
  Scalar scalar = of(condition.expr());
  scalar.truth = condition;
  return scalar;
}

std::vector<ExprPtr> Scalar::parts() const {
  std::vector<ExprPtr> all = {real};
  if (imaginary) all.push_back(imaginary);
  all.insert(all.end(), upper.begin(), upper.end());
  return all;
}

std::optional<double> Scalar::constant() const {
  if (imaginary || real->op != Op::Constant || type().kind > Kind::F64) return std::nullopt;
  const double number = make_conversion(Op::Convert, Kind::F64, real)->value.as_float();
  if (!fi) return number;
  const bool is_exact =
      fi->role == FiClass::Role::Number && fi->type.word_length <= std::numeric_limits<double>::digits;
  return is_exact ? std::optional(std::ldexp(number, -fi->type.fraction_length)) : std::nullopt;
}

std::optional<Index> Scalar::whole() const {
  if (!is_whole()) return std::nullopt;
  return ratio && ratio->denominator == 1 ? ratio->numerator : Index::of(*truth);
}

bool Scalar::is_whole() const { return (ratio && ratio->denominator == 1) || (truth && truth->is_static()); }

bool Scalar::is_constant() const {
  return real->op == Op::Constant && (!imaginary || imaginary->op == Op::Constant) &&
         std::ranges::all_of(upper, [](const ExprPtr& part) { return part->op == Op::Constant; });
}

bool Scalar::reads_memory() const {
  if (is_constant()) return false;
  const std::vector<ExprPtr> nodes = in_evaluation_order(parts());
  return std::any_of(nodes.begin(), nodes.end(), [](const ExprPtr& node) {
    return node->op == Op::Operand || (node->op >= Op::Variable && node->op <= Op::Call);
  });
}

Type arithmetic_type(const Type& a, const Type& b) {
  for (const Type& type : {a, b}) {
    if (type.kind != Kind::Opaque) continue;
    refuse("wrong-class", fmt::format("a token of the C type {} is not a number", type.name()),
           "Pass it to a C function.");
  }
  if (a.is_integer() && b.is_integer() && a != b) {
    refuse("wrong-class", fmt::format("{} and {} cannot be combined", a.name(), b.name()),
           "Convert one to the class of the other.");
  }
  if (a.is_integer() || b.is_integer()) return a.is_integer() ? a : b;
  return a == Kind::F32 || b == Kind::F32 ? Kind::F32 : Kind::F64;
}

Scalar convert(const Scalar& x, const Type& type) {
  if (x.fi) return from_fi(x, type);
  if (x.type() == type) return x;
  if (x.type().kind == Kind::Opaque || type.kind == Kind::Opaque) {
    refuse("wrong-class", fmt::format("{} cannot be converted to {}", x.type().name(), type.name()));
  }
  if (type == Kind::Bool) return Scalar::logical(is_nonzero(x));
  if (x.imaginary) return make_complex(convert(real_part(x), type), convert(imaginary_part(x), type));
  const ExprPtr integer = type.is_integer() ? as_integer(x) : nullptr;
  Scalar result = Scalar::of(cast(integer && !x.constant() ? integer : x.real, type));
  const std::optional<Ratio> ratio = x.truth && x.is_whole() ? Ratio{*x.whole()} : x.ratio;
  if (ratio && !result.is_constant() && type != Kind::F32) {
    result.ratio = type.is_integer() ? Ratio{clamped(round_ratio(Op::Round, *ratio), type)} : *ratio;
  }
  return result;
}

Condition is_nonzero(const Scalar& x) {
  if (x.truth) return *x.truth;
  return x.type() == Kind::Bool ? Condition(x.real) : compare(Op::Ne, x, Scalar::number(0));
}

Scalar checked(const Scalar& x, const Condition& is_wrong, const std::string& message, Reaction reaction,
               const RunTimeCheck& check) {
  if (is_wrong.simplified().constant() == false) return x;
  const ExprPtr real = check(x.real, is_wrong.expr(), message, reaction);
  if (real == x.real) return x;
  return x.fi ? Scalar{.real = real, .imaginary = x.imaginary, .fi = x.fi, .upper = x.upper}
              : Scalar::of(real, x.imaginary);
}

Condition is_true(const Scalar& x, const RunTimeCheck& check) {
  const Condition truth = is_nonzero(x);
  if (x.truth || is_nan(x).constant() == false || (!x.imaginary && is_made_of_integers(x.real))) return truth;
  // Hardware takes a value that fails its check as false, so NaN stays true there.
  return !is_nonzero(checked(Scalar::logical(!truth), is_nan(x), "NaN is neither true nor false",
                             Reaction::StopInSoftware, check));
}

Scalar select(const Condition& condition, const Scalar& then, const Scalar& otherwise) {
  if (const std::optional<bool> truth = condition.constant()) return *truth ? then : otherwise;
  if (then.imaginary || otherwise.imaginary) {
    return make_complex(select(condition, real_part(then), real_part(otherwise)),
                        select(condition, imaginary_part(then), imaginary_part(otherwise)));
  }
  if (then.fi || otherwise.fi) {
    ensure(then.fi == otherwise.fi, "a selection is between fi of one class");
    const auto chosen = [&](const ExprPtr& a, const ExprPtr& b) {
      return select(condition, Scalar{a}, Scalar{b}).real;
    };
    Scalar result{.real = chosen(then.real, otherwise.real), .fi = then.fi};
    if (!then.upper.empty()) result.upper = {chosen(then.upper[0], otherwise.upper[0])};
    return result;
  }
  if (then.is_constant() && otherwise.is_constant() && then.real->value.bits == otherwise.real->value.bits)
    return then;
  if (then.type() == Kind::Bool && condition.is_static() && then.is_whole() && otherwise.is_whole()) {
    return Scalar::logical((condition && is_nonzero(then)) || (!condition && is_nonzero(otherwise)));
  }
  Scalar result = Scalar::of(make_op(Op::Select, {condition.expr(), then.real, otherwise.real}));
  if (condition.is_static() && then.is_whole() && otherwise.is_whole()) {
    result.ratio = Ratio{Index::select(condition, *then.whole(), *otherwise.whole())};
    const auto has_sign = [](const Scalar& x) { return x.ratio && x.ratio->may_be_minus_zero; };
    result.ratio->may_be_minus_zero = has_sign(then) || has_sign(otherwise);
    if (result.type() == Kind::F64 && !has_sign(result)) return Scalar::counting(result.ratio->numerator);
  }
  return result;
}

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
  return Condition(make_op(comparison, {cast(a.real, type), cast(b.real, type)}));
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
  // As an integer, NaN would be 0.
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
      return convert(Scalar::counting(rest), type);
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

Condition has_imaginary_part(const Scalar& x) { return x.imaginary ? is_nonzero(imaginary_part(x)) : false; }

Scalar real_operand(const Scalar& x, std::string_view function, const RunTimeCheck& check) {
  return checked(real_part(x), has_imaginary_part(x),
                 fmt::format("{} takes real numbers here, and this one is complex", function), Reaction::Stop,
                 check);
}

Scalar real_part(const Scalar& x) { return !x.imaginary ? x : x.fi ? part_of_fi(x, 0) : Scalar::of(x.real); }

Scalar imaginary_part(const Scalar& x) {
  if (x.fi) return x.imaginary ? part_of_fi(x, 1) : as_fi({0, x.fi->type.fraction_length}, *x.fi);
  return Scalar::of(x.imaginary ? x.imaginary : make_constant(x.type()));
}

Scalar conjugate(const Scalar& x) { return x.imaginary ? make_complex(real_part(x), -imaginary_part(x)) : x; }

Scalar make_complex(const Scalar& real, const Scalar& imaginary) {
  if (real.fi || imaginary.fi) {
    ensure(real.fi == imaginary.fi, "the parts of a complex fi have one class");
    Scalar both = real;
    both.imaginary = imaginary.real;
    both.upper.insert(both.upper.end(), imaginary.upper.begin(), imaginary.upper.end());
    return both;
  }
  const Type type = arithmetic_type(real.type(), imaginary.type());
  return Scalar::of(cast(real.real, type), cast(imaginary.real, type));
}

}  // namespace kpnc::matlab
