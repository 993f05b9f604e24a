#include "frontend/matlab/values/fi_scalar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/fixed/float_conversion.hpp"

namespace kpnc::matlab {
namespace {

using fixed::FixedNumber;
using fixed::FixedType;
using fixed::Rounding;

void check_is_number(const FiClass& kind) {
  if (kind.role != FiClass::Role::Number)
    refuse("wrong-class", fmt::format("{} is not a number", kind.description()),
           "Make one from it, with fi(...).");
}

// The exact value of a real number. Nothing for a float that may have a fraction.
std::optional<FixedNumber> without_floats(const Scalar& x) {
  if (x.fi || !x.type().is_float()) return exact_value(x);
  return x.is_whole() ? std::optional(FixedNumber::whole(x.whole()->expr())) : std::nullopt;
}

// Compares in integers. The constant is first rounded to the fi's fraction length, up or down so that the
// outcome stays the same: for a whole x, x < 2.5 is x < 3.
Condition compare_with_constant(Op comparison, const Scalar& a, double b) {
  if (std::isnan(b)) return comparison == Op::Ne;
  const FixedType& type = a.fi->type;
  const double beyond = std::ldexp(2, type.integer_length());
  const FixedNumber bound = FixedNumber::constant(std::clamp(b, -beyond, beyond));
  const bool rises = comparison == Op::Lt || comparison == Op::Ge;
  const FixedNumber near = rounded(bound, type.fraction_length, rises ? Rounding::Ceiling : Rounding::Floor);
  if ((comparison == Op::Eq || comparison == Op::Ne) && is_zero(compare(Op::Eq, near, bound)))
    return comparison == Op::Ne;
  return Condition(compare(comparison, exact_value(a), near));
}

Op mirrored(Op comparison) {
  switch (comparison) {
    case Op::Lt: return Op::Gt;
    case Op::Le: return Op::Ge;
    case Op::Gt: return Op::Lt;
    case Op::Ge: return Op::Le;
    default: return comparison;
  }
}

// The class of a sum or a product that the type `full` holds exactly.
FiClass result_class(const FiClass& joint, Fimath::Precision Fimath::*precision, const FixedType& full) {
  const bool is_full = (joint.fimath.value_or(Fimath()).*precision).mode == Fimath::Mode::FullPrecision;
  return joint.with(is_full ? full : (joint.rules().*precision).applied_to(full));
}

bool sums_exactly(const FiClass& kind) {
  return kind.fimath.value_or(Fimath()).sum.mode == Fimath::Mode::FullPrecision;
}

Scalar real_sum(Op op, const Scalar& a, const Scalar& b, const FiClass& kind) {
  const bool is_exact = sums_exactly(kind);
  const auto operand = [&](const Scalar& x) {
    return exact_value(!is_exact && kind.rules().casts_before_sum ? to_fi(x, kind) : x);
  };
  const FixedNumber sum = op == Op::Add ? operand(a) + operand(b) : operand(a) - operand(b);
  if (!is_exact || (op == Op::Sub && !kind.type.is_signed)) return quantised(sum, kind);
  // The sum fits its type. Cutting it to that word tells hardware so, which cannot prove it of a running
  // total.
  return as_fi(reinterpreted(sum.integer, kind.type), kind);
}

Scalar sum_in(Op op, const Scalar& a, const Scalar& b, const FiClass& kind) {
  const Scalar real = real_sum(op, real_part(a), real_part(b), kind);
  if (!a.imaginary && !b.imaginary) return real;
  return make_complex(real, real_sum(op, imaginary_part(a), imaginary_part(b), kind));
}

}  // namespace

FixedNumber exact_value(const Scalar& x) {
  ensure(!x.imaginary, "an exact value is real");
  if (!x.fi) {
    arithmetic_type(x.type(), x.type());
    return FixedNumber::whole(x.real);
  }
  check_is_number(*x.fi);
  return FixedNumber::stored(x.fi->type, x.parts());
}

Scalar as_fi(const FixedNumber& number, const FiClass& kind) {
  const std::vector<ExprPtr> parts = number.parts(kind.type);
  return {.real = parts[0], .fi = kind, .upper = {parts.begin() + 1, parts.end()}};
}

Scalar quantised(const FixedNumber& number, const FiClass& kind) {
  return as_fi(quantise(number, kind.quantiser()).number, kind);
}

Scalar by_parts(const Scalar& x, const std::function<Scalar(const Scalar&)>& compute) {
  const Scalar real = compute(real_part(x));
  return x.imaginary ? make_complex(real, compute(imaginary_part(x))) : real;
}

Scalar to_fi(const Scalar& x, const FiClass& kind) {
  if (x.fi == kind) return x;
  check_is_number(kind);
  return by_parts(x, [&](Scalar part) {
    if (part.constant() == 0) return as_fi({0, kind.type.fraction_length}, kind);
    if (part.fi && part.fi->type == kind.type) {
      check_is_number(*part.fi);
      part.fi = kind;
      return part;
    }
    const std::optional<FixedNumber> exact = without_floats(part);
    return exact ? quantised(*exact, kind) : as_fi(from_float(part.real, kind.quantiser()).number, kind);
  });
}

Scalar from_fi(const Scalar& x, const Type& type) {
  if (type == Kind::Bool) return Scalar::logical(is_nonzero(x));
  arithmetic_type(type, type);
  return by_parts(x, [&](const Scalar& part) {
    const FixedNumber number = exact_value(part);
    if (type.is_float()) return Scalar::of(to_float(number, type));
    return Scalar::of(quantise(number, {as_fixed_type(type)}).number.integer.expr(type));
  });
}

Scalar without_fi(const Scalar& x) {
  if (!x.fi) return x;
  const FixedType& type = x.fi->type;
  const bool is_integer = type.fraction_length == 0 && x.upper.empty() && !x.is_constant();
  return from_fi(x, is_integer ? x.type() : Kind::F64);
}

Condition compare_with_fi(Op comparison, const Scalar& a, const Scalar& b) {
  if (!a.fi) return compare_with_fi(mirrored(comparison), b, a);
  if (const std::optional<FixedNumber> exact =
          b.fi || !b.type().is_float() || !b.is_constant() ? without_floats(b) : std::nullopt)
    return Condition(compare(comparison, exact_value(a), *exact));
  if (b.constant()) return compare_with_constant(comparison, a, *b.constant());
  if (a.fi->type.word_length > std::numeric_limits<double>::digits) {
    refuse("fi-operands",
           fmt::format("{} has more bits than the {} that it is compared with", a.fi->description(),
                       b.type().name()),
           "Convert one of them, with fi(...) or double(...).");
  }
  return compare(comparison, from_fi(a, Kind::F64), convert(b, Kind::F64));
}

Scalar fi_sum(Op op, const Scalar& a, const Scalar& b) {
  return sum_in(
      op, a, b,
      result_class(with_joint_fimath(*a.fi, *b.fi), &Fimath::sum, sum_type(a.fi->type, b.fi->type)));
}

Scalar fi_product(const Scalar& a, const Scalar& b) {
  const FixedType full = product_type(a.fi->type, b.fi->type);
  const FiClass kind = result_class(with_joint_fimath(*a.fi, *b.fi), &Fimath::product, full);
  const auto times = [&](const Scalar& x, const Scalar& y) {
    const FixedNumber product = exact_value(x) * exact_value(y);
    return kind.type == full ? as_fi(product, kind) : quantised(product, kind);
  };
  if (!b.imaginary) return by_parts(a, [&](const Scalar& part) { return times(part, b); });
  if (!a.imaginary) return by_parts(b, [&](const Scalar& part) { return times(a, part); });
  const Scalar p = real_part(a), q = imaginary_part(a), r = real_part(b), s = imaginary_part(b);
  return make_complex(fi_sum(Op::Sub, times(p, r), times(q, s)), fi_sum(Op::Add, times(p, s), times(q, r)));
}

Scalar fi_quotient(const Scalar& a, const Scalar& b, const FiClass& kind) {
  if (b.imaginary)
    refuse("complex", "a fi cannot be divided by a complex number", "Multiply both by its conjugate first.");
  return by_parts(a, [&](const Scalar& part) {
    return as_fi(divide(exact_value(part), exact_value(b), kind.quantiser()).number, kind);
  });
}

FiClass total_class(const FiClass& term, int64_t terms) {
  return result_class(term, &Fimath::sum, sum_type(term.type, term.type, terms));
}

Scalar accumulated(const Scalar& total, const Scalar& term) {
  return sum_in(Op::Add, total, term, *total.fi);
}

}  // namespace kpnc::matlab
