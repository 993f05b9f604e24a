// Powers, the C library's functions, and the bit operations.
#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "frontend/matlab/values/scalar.hpp"
#include "frontend/matlab/values/signs.hpp"

namespace kpnc::matlab {
namespace {

Scalar as_float(const Scalar& x, Op function) {
  if (x.type().is_integer()) {
    refuse("wrong-class", fmt::format("{} does not take {}", name_of(function), x.type().name()),
           "Convert it with double(...).");
  }
  return convert(x, arithmetic_type(x.type(), x.type()));
}

Scalar apply_real(Op function, const Scalar& x) { return Scalar::of(make_op(function, {x.real})); }

Condition is_negative(const Scalar& x) {
  return is_never_negative(x.real) ? false : compare(Op::Lt, x, Scalar::number(0)).simplified();
}

// Where MATLAB's result for a real operand is complex.
Condition leaves_the_reals(Op function, const Scalar& x) {
  switch (function) {
    case Op::Sqrt:
    case Op::Log:
    case Op::Log2:
    case Op::Log10:
    case Op::Lgamma: return is_negative(x);
    case Op::Log1p: return compare(Op::Lt, x, Scalar::number(-1));
    case Op::Acosh: return compare(Op::Lt, x, Scalar::number(1));
    case Op::Asin:
    case Op::Acos:
    case Op::Atanh: return compare(Op::Gt, magnitude(x), Scalar::number(1));
    default: return false;
  }
}

Scalar complex_root(const Scalar& z) {
  const Scalar zero = Scalar::number(0, z.type());
  const Scalar y = imaginary_part(z);
  const Scalar larger = apply_real(Op::Sqrt, (magnitude(z) + magnitude(real_part(z))) / Scalar::number(2));
  const Scalar smaller = select(is_nonzero(larger), magnitude(y) / (larger + larger), zero);
  const Condition is_right = compare(Op::Ge, real_part(z), zero);
  return make_complex(select(is_right, larger, smaller),
                      Scalar::of(make_op(Op::Copysign, {select(is_right, smaller, larger).real, y.real})));
}

bool has_complex_form(Op function) {
  constexpr Op kAll[] = {Op::Sqrt, Op::Exp, Op::Log,  Op::Log2, Op::Log10, Op::Sin,
                         Op::Cos,  Op::Tan, Op::Sinh, Op::Cosh, Op::Tanh};
  return std::ranges::count(kAll, function) != 0;
}

Scalar complex_function(Op function, const Scalar& z) {
  const Scalar x = real_part(z);
  const Scalar y = imaginary_part(z);
  const auto products = [&](Op first_x, Op first_y, Op second_x, Op second_y) {
    return make_complex(apply_real(first_x, x) * apply_real(first_y, y),
                        apply_real(second_x, x) * apply_real(second_y, y));
  };
  switch (function) {
    case Op::Sqrt: return complex_root(z);
    case Op::Exp:
      return apply_real(Op::Exp, x) * make_complex(apply_real(Op::Cos, y), apply_real(Op::Sin, y));
    case Op::Log: return make_complex(apply_real(Op::Log, magnitude(z)), library_function(Op::Atan2, y, x));
    case Op::Log2: return complex_function(Op::Log, z) / Scalar::number(std::numbers::ln2);
    case Op::Log10: return complex_function(Op::Log, z) / Scalar::number(std::numbers::ln10);
    case Op::Sin: return products(Op::Sin, Op::Cosh, Op::Cos, Op::Sinh);
    case Op::Cos: return conjugate(products(Op::Cos, Op::Cosh, Op::Sin, Op::Sinh));
    case Op::Sinh: return products(Op::Sinh, Op::Cos, Op::Cosh, Op::Sin);
    case Op::Cosh: return products(Op::Cosh, Op::Cos, Op::Sinh, Op::Sin);
    case Op::Tan: return complex_function(Op::Sin, z) / complex_function(Op::Cos, z);
    case Op::Tanh: return complex_function(Op::Sinh, z) / complex_function(Op::Cosh, z);
    default:
      refuse("complex", fmt::format("{} is not supported where its operand or its result is complex",
                                    name_of(function)));
  }
}

Scalar stay_real(const Scalar& result, const Condition& is_complex, std::string_view function,
                 const RunTimeCheck& check) {
  return checked(result, is_complex,
                 fmt::format("the result of {} is complex here; if that is meant, make its operand "
                             "complex with complex(...)",
                             function),
                 Reaction::Stop, check);
}

Scalar repeated_product(const Scalar& base, int64_t count) {
  if (count == 1) return base;
  const Scalar half = repeated_product(base, count / 2);
  return count % 2 == 0 ? half * half : half * half * base;
}

// The integer type in which the bit operations work on a class.
Type bits_type(const Type& type) { return type.is_float() ? Kind::U64 : type; }

Scalar bit_operand(const Scalar& x, const Type& inner, const RunTimeCheck& check) {
  if (!x.type().is_float() || inner.is_signed()) return x;
  return checked(x, is_negative(x), "a bit operation takes a negative number only in a signed integer class",
                 Reaction::StopInSoftware, check);
}

Scalar gamma_of(const Scalar& x) {
  // At the poles C's function gives NaN, and it may miss the factorials that a double holds exactly.
  constexpr int kLastExactFactorial = 22;
  Scalar result = apply_real(Op::Tgamma, x);
  double factorial = 1;
  for (int n = 1; n <= kLastExactFactorial; ++n) {
    factorial *= n;
    result = select(Condition(make_op(Op::Eq, {x.real, make_number(x.type(), n + 1)})),
                    Scalar::number(factorial, x.type()), result);
  }
  const Condition is_pole = is_negative(x) && compare(Op::Eq, x, rounded(Op::Floor, x));
  return select(is_pole, Scalar::number(INFINITY, x.type()), result);
}

}  // namespace

Scalar library_function(Op function, const Scalar& x, const RunTimeCheck& check) {
  const Scalar number = as_float(x, function);
  if (number.imaginary && !has_complex_form(function))
    return library_function(function, real_operand(number, name_of(function), check), check);
  if (function == Op::Tgamma) return gamma_of(number);
  const Condition leaves = leaves_the_reals(function, real_part(number));
  const Scalar result = apply_real(function, real_part(number));
  // A zero imaginary part takes the real function, as in MATLAB. The complex formula would round differently,
  // or multiply Inf by 0.
  if (number.imaginary)
    return select(has_imaginary_part(number) || leaves, complex_function(function, number),
                  make_complex(result, imaginary_part(result)));
  if (number.is_constant() && leaves.constant() == true) return complex_function(function, number);
  return stay_real(result, leaves, name_of(function), check);
}

Scalar library_function(Op function, const Scalar& a, const Scalar& b) {
  if (a.imaginary || b.imaginary) {
    ensure(function == Op::OwnHypot, "atan2 is given real numbers");
    return library_function(function, magnitude(a), magnitude(b));
  }
  const Type type = arithmetic_type(as_float(a, function).type(), as_float(b, function).type());
  return Scalar::of(make_op(function, {convert(a, type).real, convert(b, type).real}));
}

Scalar power(const Scalar& base, const Scalar& exponent, const RunTimeCheck& check) {
  const Type type = arithmetic_type(base.type(), exponent.type());
  const std::optional<Index> whole = exponent.whole();
  const int64_t count = whole ? whole->constant().value_or(0) : 0;
  const bool is_integer_base = base.type().is_integer();
  // Small whole exponents become products. With an integer result, only an integer base can: 2.5 ^ int8(2)
  // must not round 2.5 first.
  const bool is_product = type.is_integer() ? is_integer_base && count > 0
                                            : count == 1 || count == 2 || (count != 0 && base.imaginary);
  if (is_product) {
    const Scalar product = repeated_product(convert(base, type), std::abs(count));
    return count > 0 ? product : Scalar::number(1) / product;
  }
  const Condition is_complex =
      base.imaginary || exponent.imaginary ? true
      : whole || type.is_integer()
          ? false
          : is_negative(base) && compare(Op::Gt, exponent, rounded(Op::Floor, exponent));
  if (base.imaginary || exponent.imaginary || is_complex.constant() == true) {
    const Scalar z = complex_function(Op::Exp, exponent * complex_function(Op::Log, convert(base, type)));
    const Scalar x = convert(real_part(base), type);
    const Scalar y = convert(real_part(exponent), type);
    const Condition is_real = !has_imaginary_part(base) && !has_imaginary_part(exponent) &&
                              !(is_negative(x) && compare(Op::Gt, y, rounded(Op::Floor, y)));
    const Scalar zero = Scalar::number(0, type);
    return select(is_real, make_complex(Scalar::of(make_op(Op::Pow, {x.real, y.real})), zero),
                  select(is_nonzero(base), z, make_complex(zero, zero)));
  }
  if (type.is_integer() && type.bits() == 64 && base.constant() != 2) {
    refuse("inexact", "this power of a 64-bit integer needs more precision than a double has",
           "Make the exponent a constant.");
  }
  const Type inner = type.is_float() ? type : Kind::F64;
  const Scalar result =
      Scalar::of(make_op(Op::Pow, {convert(base, inner).real, convert(exponent, inner).real}));
  return convert(stay_real(result, is_complex, "a power", check), type);
}

Scalar scaled(const Scalar& x, const Scalar& exponent) {
  const auto times_power = [](const Scalar& y, const Scalar& count) {
    return y * Scalar::of(make_op(Op::Pow, {make_number(Kind::F64, 2), count.real}));
  };
  const auto within_range = [](const Scalar& count) {
    return extreme(Op::Max, extreme(Op::Min, count, Scalar::number(DBL_MAX_EXP - 1)),
                   Scalar::number(DBL_MIN_EXP - 1));
  };
  const Scalar count = convert(exponent, Kind::F64);
  if (!x.type().is_float() || holds(compare(Op::Lt, magnitude(count), Scalar::number(-FLT_MIN_EXP))))
    return times_power(x, count);
  // The largest factor comes last, so that only one product rounds.
  const Scalar last = select(is_nan(count), count, within_range(count));
  const Scalar middle = within_range(count - last);
  const Scalar first = within_range(count - last - middle);
  return convert(times_power(times_power(times_power(convert(x, Kind::F64), first), middle), last), x.type());
}

Scalar bitwise(Op op, const Scalar& a, const Scalar& b, const RunTimeCheck& check) {
  const Type type =
      a.type() == Kind::Bool && b.type() == Kind::Bool ? a.type() : arithmetic_type(a.type(), b.type());
  const Type inner = bits_type(type);
  const auto bits = [&](const Scalar& x) { return convert(bit_operand(x, inner, check), inner).real; };
  return convert(Scalar::of(make_op(op, {bits(a), bits(b)})), type);
}

Scalar shifted(const Scalar& number, const Scalar& count, const RunTimeCheck& check) {
  const Type type = arithmetic_type(number.type(), number.type());
  const Type inner = bits_type(type);
  const Scalar x = bit_operand(number, inner, check);
  ExprPtr bits = convert(x.is_constant() ? rounded(Op::Trunc, x) : x, inner).real;
  // bitshift truncates a fraction, where the other bit operations round it.
  if (x.type().is_float() && bits->op == Op::Saturate && bits->operands[0] == x.real)
    bits = make_conversion(Op::Convert, inner, x.real);
  const Scalar left = convert(count, Kind::I32);
  const Scalar width = Scalar::number(inner.bits());
  const Scalar zero = Scalar::number(0, inner);
  const auto shift = [&](Op op, const Scalar& by) { return Scalar::of(make_op(op, {bits, by.real})); };
  const Scalar all_out =
      inner.is_signed() ? shift(Op::Shr, Scalar::number(inner.bits() - 1, Kind::I32)) : zero;
  const Scalar up = select(compare(Op::Lt, left, width), shift(Op::Shl, left), zero);
  const Scalar down = select(compare(Op::Lt, -left, width), shift(Op::Shr, -left), all_out);
  return convert(select(compare(Op::Ge, left, Scalar::number(0)), up, down), type);
}

}  // namespace kpnc::matlab
