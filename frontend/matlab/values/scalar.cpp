// Making and converting scalars, choosing between them, and the parts of complex ones.
#include "frontend/matlab/values/scalar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "frontend/matlab/values/exact_numbers.hpp"
#include "frontend/matlab/values/fi_scalar.hpp"
#include "frontend/matlab/values/signs.hpp"

namespace kpnc::matlab {
namespace {

// Larger constants get no Ratio, so that affine values stay where doubles are exact.
constexpr double kLargestCoefficient = 0x1p32;

// The real part of a fi, or with `which` 1 its imaginary part.
Scalar part_of_fi(const Scalar& x, size_t which) {
  Scalar part{.real = which == 0 ? x.real : x.imaginary, .fi = x.fi};
  if (!x.upper.empty()) part.upper = {x.upper[which]};
  return part;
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
  Scalar result = Scalar::of(cast_expr(integer && !x.constant() ? integer : x.real, type));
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
  // The checked value is negated: hardware takes a value that fails its check as false, and NaN must be true.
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
  return Scalar::of(cast_expr(real.real, type), cast_expr(imaginary.real, type));
}

}  // namespace kpnc::matlab
