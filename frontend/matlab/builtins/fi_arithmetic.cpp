// Arithmetic on fi arrays.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/builtins/reductions.hpp"
#include "frontend/matlab/values/fi_scalar.hpp"

namespace kpnc::matlab {
namespace {

using fixed::FixedNumber;
using fixed::FixedType;
using fixed::Rounding;
using Operands = std::vector<Scalar>;
using Accumulators = Reduction::Accumulators;

// What a double or a single becomes beside a fi.
enum class FloatTakes : uint8_t { SameType, BestPrecision, NoFraction, Nothing };

// Converts whichever of the arguments `first` and `first + 1` is not a fi.
void make_operands_fi(Call& call, FloatTakes takes, size_t first = 0) {
  const size_t given = call.arguments[first].kind.fi ? first : first + 1, other = 2 * first + 1 - given;
  FiClass kind = fi_argument(call, given);
  const Tensor value = numeric(call.arguments[other]);
  if (value.kind.fi) return void(fi_argument(call, other));
  if (value.has_uncertain_class || value.kind.may_be_logical_or_text) throw UncertainClass(call.target.here);
  if (!value.kind.type.is_float()) {
    kind = {as_fixed_type(value.kind.type)};
  } else if (takes == FloatTakes::BestPrecision) {
    const int fraction =
        best_fraction(call, value, kind, "Give the other factor a type of its own, as in fi(g, 1, 16, 12).");
    kind = kind.with({kind.type.is_signed, kind.type.word_length, fraction});
  } else if (takes == FloatTakes::Nothing) {
    refuse("fi-operands",
           fmt::format("{} does not take a fi together with a {}", call.name, value.kind.name()),
           "Make both fi, or the other an integer, as in mod(k, uint8(4)).");
  } else if (takes == FloatTakes::NoFraction) {
    kind = kind.with({kind.type.is_signed, kind.type.word_length, 0});
    const auto constants = value.constants(kMostWeighedConstants);
    const auto fits = [&](const Scalar& x) { return holds(compare(Op::Eq, to_fi(x, {kind.type}), x)); };
    if (!constants || !std::ranges::all_of(*constants, fits)) {
      refuse("fi-operands",
             fmt::format("in a quotient with a fi, a {} must be a whole constant that fits its word",
                         value.kind.name()),
             "Give both a type, as in x / fi(0.3, 0, 8, 8), or use divide(T, a, b).");
    }
  }
  call.arguments[other] = to_fi(value, kind);
}

Builtin binary(FloatTakes takes, const std::function<Scalar(const Scalar&, const Scalar&)>& compute) {
  return {2, 2, [=](Call& call) {
            make_operands_fi(call, takes);
            return Values{
                elementwise(call.target, call.arguments,
                            [=](const Operands& x, const RunTimeCheck&) { return compute(x[0], x[1]); })};
          }};
}

Builtin unary(const std::function<Scalar(const Scalar&)>& compute) {
  return {1, 1, [=](Call& call) {
            fi_argument(call, 0);
            return Values{elementwise(call.target, call.arguments,
                                      [=](const Operands& x, const RunTimeCheck&) { return compute(x[0]); })};
          }};
}

Scalar negated(const Scalar& x) {
  return by_parts(x, [](const Scalar& part) { return quantised(-exact_value(part), *part.fi); });
}

Scalar real_only(const Scalar& x, const char* function) {
  if (x.imaginary) {
    refuse("complex", fmt::format("{} is not supported for a complex fi", function),
           "Work on real(z) and imag(z), or on double(z).");
  }
  return x;
}

Scalar quotient(const Scalar& a, const Scalar& b) {
  const FixedType &x = a.fi->type, &y = b.fi->type;
  return fi_quotient(a, b,
                     with_joint_fimath(*a.fi, *b.fi)
                         .with({x.is_signed || y.is_signed, std::max(x.word_length, y.word_length),
                                x.fraction_length - y.fraction_length}));
}

Values divide_in_type(Call& call) {
  const FiClass wanted = fi_argument(call, 0, FiClass::Role::Numerictype);
  if (!wanted.has_scaling) call.unsupported();
  make_operands_fi(call, FloatTakes::BestPrecision, 1);
  return {elementwise(call.target, {call.arguments[1], call.arguments[2]},
                      [type = wanted.type](const Operands& x, const RunTimeCheck&) {
                        return fi_quotient(x[0], x[1], with_joint_fimath(*x[0].fi, *x[1].fi).with(type));
                      })};
}

// mod(a, b), in the smallest type that holds both operands, and without a fimath.
Scalar modulus(const Scalar& a, const Scalar& b) {
  const FixedType &x = a.fi->type, &y = b.fi->type;
  const bool is_signed = x.is_signed || y.is_signed;
  const int places = std::max(x.fraction_length, y.fraction_length);
  const int whole_bits = std::max(x.integer_length() + (is_signed != x.is_signed),
                                  y.integer_length() + (is_signed != y.is_signed));
  const FiClass kind = FiClass().with({is_signed, whole_bits + places, places});
  const auto aligned = [&](const Scalar& z) {
    return rounded(exact_value(real_only(z, "mod")), places, Rounding::Floor).integer;
  };
  const fixed::LongWord dividend = aligned(a), divisor = aligned(b);
  const fixed::LongWord size = divided(magnitude(dividend), max(magnitude(divisor), 1)).remainder;
  const fixed::LongWord rest = select(dividend.is_negative(), -size, size);
  const fixed::Truth is_opposed = (dividend.is_negative() ^ divisor.is_negative()) & !size.is_zero();
  return as_fi(
      reinterpreted(select(divisor.is_zero(), dividend, select(is_opposed, rest + divisor, rest)), kind.type),
      kind);
}

// floor and its relatives drop the fraction from the type too.
Scalar whole_part(const Scalar& x, Rounding rounding) {
  const FixedType& type = x.fi->type;
  if (type.fraction_length <= 0) return x;
  const bool may_carry = rounding != Rounding::Floor && rounding != Rounding::Zero;
  const FiClass kind =
      x.fi->with({type.is_signed, std::max(type.integer_length() + may_carry, type.is_signed ? 2 : 1), 0});
  return by_parts(x,
                  [&](const Scalar& part) { return as_fi(rounded(exact_value(part), 0, rounding), kind); });
}

Values whole_power(Call& call) {
  fi_argument(call, 0);
  const int exponent = whole_argument(call, 1, "the exponent of a fi");
  if (exponent < 1)
    refuse("fi-operands", "the exponent of a fi must be positive", "For a reciprocal, use divide(T, a, b).");
  return {elementwise(call.target, {call.arguments[0]}, [exponent](const Operands& x, const RunTimeCheck&) {
    Scalar product = x[0];
    for (int factors = 1; factors < exponent; ++factors) product = fi_product(product, x[0]);
    return product;
  })};
}

Values scaled_by_power(Call& call) {
  fi_argument(call, 0);
  const int exponent = whole_argument(call, 1, "the exponent");
  return {elementwise(call.target, {call.arguments[0]}, [exponent](const Operands& x, const RunTimeCheck&) {
    return by_parts(
        x[0], [&](const Scalar& part) { return quantised(exact_value(part).scaled(exponent), *part.fi); });
  })};
}

Values complex_of_parts(Call& call) {
  if (call.arguments.size() == 1)
    return {converted(call.arguments[0], Class::of(fi_argument(call, 0), true))};
  // As in brackets, the leftmost fi decides.
  const FiClass kind = fi_argument(call, call.arguments[0].kind.fi ? 0 : 1);
  return {elementwise(call.target, {to_fi(call.arguments[0], kind), to_fi(call.arguments[1], kind)},
                      [](const Operands& x, const RunTimeCheck&) {
                        return make_complex(real_only(x[0], "complex"), real_only(x[1], "complex"));
                      })};
}

// The class of a sum of `count` such terms.
Class class_of_total(Call& call, const Class& term, const Index& count) {
  const Fimath::Mode mode = term.fi->fimath.value_or(Fimath()).sum.mode;
  const Index terms = count.simplified();
  if (!terms.constant() && (mode == Fimath::Mode::FullPrecision || mode == Fimath::Mode::KeepMsb)) {
    call.target.try_to_make_static(terms.expr());
    throw NotStatic("not-constant", call.target.here,
                    "the word length of this sum depends on the count of its terms, which is not fixed",
                    "Fix the sizes with --param or --input, or give the fimath a SumMode of 'KeepLSB' or "
                    "'SpecifyPrecision'.");
  }
  return Class::of(total_class(*term.fi, terms.constant().value_or(1)), term.is_complex);
}

Tensor total_of(Call& call, const Class& term_class, const Shape& result, const Shape& over,
                const Effort& effort,
                const std::function<Scalar(const Subscripts&, const Subscripts&)>& term) {
  const Scalar zero = converted(Scalar::number(0), class_of_total(call, term_class, count_of(over)));
  return reduce(call.target,
                {"sum", result, over, effort, [zero](const Subscripts&) { return Accumulators{zero}; },
                 [term](const Accumulators& so_far, const Subscripts& point, const Subscripts& inner) {
                   return Accumulators{accumulated(so_far[0], term(point, inner))};
                 }})[0];
}

Values sum(Call& call) {
  fi_argument(call, 0);
  const Lanes lanes = lanes_of(call, 1);
  return {
      total_of(call, lanes.source.kind, lanes.result, lanes.over, lanes.source.effort,
               [lanes](const Subscripts& point, const Subscripts& inner) { return lanes.at(point, inner); })};
}

Values matrix_product(Call& call) {
  if (call.arguments[0].is_scalar() || call.arguments[1].is_scalar())
    return call_builtin("times", call.target, call.arguments, 1);
  make_operands_fi(call, FloatTakes::BestPrecision);
  const auto [left, right] = matrix_factors(call);
  const auto zero_of = [](const Tensor& factor) { return converted(Scalar::number(0), factor.kind); };
  return {total_of(call, Class::of(fi_product(zero_of(left), zero_of(right))),
                   {left.shape[0], right.shape[1]},
                   {right.shape[0].constant() ? right.shape[0] : left.shape[1]}, left.effort + right.effort,
                   [a = left, b = right](const Subscripts& point, const Subscripts& k) {
                     return fi_product(a.at({point[0], k[0]}), b.at({k[0], point[1]}));
                   })};
}

// min, max and sort. Numbers of one fi type are in the same order as their stored integers.
Values by_stored_integers(Call& call) {
  const bool is_pair = call.arguments.size() == 2 && (call.name == "min" || call.name == "max");
  if (is_pair && !(call.arguments[0].kind.fi && call.arguments[1].kind.fi)) {
    const size_t plain = call.arguments[0].kind.fi ? 1 : 0;
    call.arguments[plain] = to_fi(call.arguments[plain], fi_argument(call, 1 - plain));
  }
  FiClass kind = fi_argument(call, 0);
  if (is_pair && fi_argument(call, 1).type != kind.type) {
    refuse("fi-operands",
           fmt::format("{} takes fi of one type, and is given {} and {}", call.name, kind.description(),
                       call.arguments[1].kind.description()),
           "Convert one, with cast(b, 'like', a).");
  }
  if (is_pair) kind = with_joint_fimath(kind, fi_argument(call, 1));
  Values integers = call.arguments;
  for (size_t at = 0; at < integers.size(); ++at) {
    if (integers[at].kind.is_complex) real_only(integers[at].at({}), call.name.c_str());
    integers[at] = at == 0 || is_pair ? call_builtin("storedInteger", call.target, {integers[at]}, 1)[0]
                                      : without_fi(integers[at]);
  }
  Values results = call_builtin(call.name, call.target, integers, call.result_count);
  results[0] = elementwise(call.target, {results[0]}, [kind](const Operands& x, const RunTimeCheck&) {
    return Scalar{.real = x[0].real, .fi = kind};
  });
  return results;
}

}  // namespace

void add_fi_arithmetic(Builtins& methods) {
  methods["plus"] =
      binary(FloatTakes::SameType, [](const Scalar& a, const Scalar& b) { return fi_sum(Op::Add, a, b); });
  methods["minus"] =
      binary(FloatTakes::SameType, [](const Scalar& a, const Scalar& b) { return fi_sum(Op::Sub, a, b); });
  methods["times"] = binary(FloatTakes::BestPrecision, fi_product);
  methods["rdivide"] = binary(FloatTakes::NoFraction, quotient);
  methods["ldivide"] =
      binary(FloatTakes::NoFraction, [](const Scalar& a, const Scalar& b) { return quotient(b, a); });
  methods["mod"] = binary(FloatTakes::Nothing, modulus);
  methods["divide"] = {3, 3, divide_in_type};
  methods["power"] = {2, 2, whole_power};
  methods["pow2"] = {2, 2, scaled_by_power};
  methods["uplus"] = unary([](const Scalar& x) { return x; });
  methods["uminus"] = unary(negated);
  methods["abs"] =
      unary([](const Scalar& x) { return quantised(magnitude(exact_value(real_only(x, "abs"))), *x.fi); });
  methods["real"] = unary(real_part);
  methods["imag"] = unary(imaginary_part);
  methods["conj"] = unary([](const Scalar& x) {
    return x.imaginary ? make_complex(real_part(x), negated(imaginary_part(x))) : x;
  });
  methods["complex"] = {1, 2, complex_of_parts};
  for (const auto& [name, rounding] : std::map<std::string, Rounding>{{"floor", Rounding::Floor},
                                                                      {"ceil", Rounding::Ceiling},
                                                                      {"fix", Rounding::Zero},
                                                                      {"nearest", Rounding::Nearest},
                                                                      {"round", Rounding::Round},
                                                                      {"convergent", Rounding::Convergent}}) {
    methods[name] = unary([how = rounding](const Scalar& x) { return whole_part(x, how); });
  }
  methods["sum"] = {1, 2, sum};
  methods["mtimes"] = {2, 2, matrix_product};
  methods["min"] = methods["max"] = methods["cummin"] = methods["cummax"] =
      methods["sort"] = {1, 3, by_stored_integers};
}

}  // namespace kpnc::matlab
