// Operators and functions that work element by element.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "frontend/matlab/builtins/builtins.hpp"

namespace kpnc::matlab {
namespace {

using Operands = std::vector<Scalar>;

enum class ResultClass : uint8_t { OfOperands, Logical };

// What a function makes of operands of a complex class.
enum class OnComplex : uint8_t {
  KeepsReals,  // Real operands give real results.
  ByParts,     // As KeepsReals, and it takes complex integers too.
  MayLeaveReals,
  HasCut,  // As MayLeaveReals, with a branch cut, where the sign of a zero imaginary part matters.
  NeedsReals,
};

Builtin on_elements(size_t arity, const Formula& formula, OnComplex on_complex = OnComplex::KeepsReals,
                    ResultClass result = ResultClass::OfOperands) {
  return {arity, arity,
          [=](Call& call) {
            if (result == ResultClass::OfOperands) check_classes(call.target, call.arguments);
            Values operands;
            for (const Tensor& argument : call.arguments) operands.push_back(numeric(argument));
            const bool gives_integers =
                result == ResultClass::OfOperands &&
                std::ranges::any_of(operands, [](const Tensor& x) { return x.kind.type.is_integer(); });
            const bool has_complex_integers = std::ranges::any_of(
                operands, [](const Tensor& x) { return x.kind.is_complex && x.kind.type.is_integer(); });
            if (on_complex == OnComplex::NeedsReals ||
                (gives_integers && !(on_complex == OnComplex::ByParts && has_complex_integers))) {
              for (Tensor& operand : operands) operand = real_argument(call, operand);
            }
            if (on_complex == OnComplex::HasCut) operands[0] = narrowed(call.target, operands[0]);
            Tensor value = elementwise(call.target, operands, formula);
            if (value.kind.is_complex && on_complex <= OnComplex::ByParts &&
                std::ranges::all_of(operands, is_proved_real))
              value.realness = Realness::Real;
            return Values{value};
          },
          true};
}

template <typename Compute>
Builtin unary(Compute compute, OnComplex on_complex = OnComplex::KeepsReals) {
  return on_elements(
      1, [=](const Operands& x, const RunTimeCheck&) { return compute(x[0]); }, on_complex);
}

template <typename Compute>
Builtin binary(Compute compute, OnComplex on_complex = OnComplex::KeepsReals) {
  return on_elements(
      2, [=](const Operands& x, const RunTimeCheck&) { return compute(x[0], x[1]); }, on_complex);
}

Builtin test(size_t arity, const std::function<Condition(const Operands&)>& holds) {
  return on_elements(
      arity, [=](const Operands& x, const RunTimeCheck&) { return Scalar::logical(holds(x)); },
      OnComplex::KeepsReals, ResultClass::Logical);
}

Builtin on_truths(size_t arity, const std::function<Condition(const std::vector<Condition>&)>& holds) {
  return on_elements(
      arity,
      [=](const Operands& operands, const RunTimeCheck& check) {
        std::vector<Condition> truths;
        for (const Scalar& operand : operands) truths.push_back(is_true(operand, check));
        return Scalar::logical(holds(truths));
      },
      OnComplex::KeepsReals, ResultClass::Logical);
}

Scalar as_number(const Scalar& x) { return convert(x, arithmetic_type(x.type(), x.type())); }

Scalar sign_of(const Scalar& x) {
  const Scalar number = as_number(x);
  const Scalar zero = Scalar::number(0, number.type());
  if (x.imaginary)
    return select(has_imaginary_part(x), x / magnitude(x), make_complex(sign_of(real_part(x)), zero));
  // NaN stays NaN, and -0 becomes 0.
  const Scalar neither = number.ratio ? zero : select(compare(Op::Eq, number, zero), zero, number);
  return select(compare(Op::Gt, number, zero), Scalar::number(1, number.type()),
                select(compare(Op::Lt, number, zero), Scalar::number(-1, number.type()), neither));
}

// Compaan's integer division.
Scalar floor_quotient(const Scalar& a, const Scalar& b) {
  return rounded(Op::Floor, convert(a, Kind::F64) / convert(b, Kind::F64));
}

Values power_of_elements(Call& call) {
  const Tensor& base = call.arguments[0];
  // Octave cubes the elements of an array by multiplying, which rounds differently from pow.
  const bool multiplies = !base.is_scalar() && base.kind.type.is_float() && !base.kind.is_complex &&
                          call.arguments[1].is_scalar() && call.arguments[1].kind == Class{};
  const Tensor& exponent = call.arguments[1];
  const bool is_whole = exponent.is_scalar() && exponent.effort.reads == 0 && exponent.at({}).is_whole();
  return on_elements(
             2,
             [multiplies](const Operands& x, const RunTimeCheck& check) {
               return multiplies && x[1].constant() == 3 ? x[0] * x[0] * x[0] : power(x[0], x[1], check);
             },
             is_whole ? OnComplex::KeepsReals : OnComplex::HasCut)
      .apply(call);
}

Values complex_of_parts(Call& call) {
  if (call.arguments.size() == 1) {
    const Tensor value = numeric(call.arguments[0]);
    if (value.kind.is_complex) return {narrowed(call.target, value).with(Realness::Complex)};
    call.arguments.emplace_back(Scalar::number(0));
  }
  return {binary(make_complex, OnComplex::NeedsReals).apply(call)[0].with(Realness::Complex)};
}

// exp(-2i * pi * k / n) for 0 <= k < n. It is exact on the axes, and for n - k exactly the conjugate, so
// that the spectrum of a real signal is symmetric to the bit, as ifft tests it.
Scalar root_of_unity(const Scalar& turn, const Scalar& count) {
  // Their affine values are dropped, or each comparison below would split the loops around it.
  const Scalar k = Scalar::of(turn.real);
  const Scalar n = Scalar::of(count.real);
  const Scalar near = extreme(Op::Min, k, n - k);
  const ExprPtr angle = (Scalar::number(2 * std::numbers::pi) / n * near).real;
  const Scalar zero = Scalar::number(0);
  const Scalar cosine =
      select(compare(Op::Eq, near * Scalar::number(4), n), zero, Scalar::of(make_op(Op::Cos, {angle})));
  const Scalar sine = select(compare(Op::Eq, near + near, n), zero, Scalar::of(make_op(Op::Sin, {angle})));
  return make_complex(cosine, select(compare(Op::Gt, k, near), sine, -sine));
}

// [f, e] = log2(x), where x is f * 2^e and the magnitude of f lies in [0.5, 1).
Values fraction_and_exponent(Call& call) {
  const auto exponent_of = [](const Operands& x, const RunTimeCheck& check) {
    const Scalar size = magnitude(as_number(x[0]));
    const auto number = [&](double value) { return Scalar::number(value, size.type()); };
    // The logarithm may have been rounded up to a whole number.
    const Scalar guess = rounded(Op::Floor, library_function(Op::Log2, size, check));
    const Scalar exponent =
        select(compare(Op::Ge, scaled(size, -guess), number(1)), guess + number(1), guess);
    return select(is_nonzero(size) && compare(Op::Lt, size, number(INFINITY)), exponent, number(0));
  };
  if (call.arguments[0].kind.type.is_integer()) call.unsupported();
  const Tensor value = call.target.cheapened(real_argument(call, numeric(call.arguments[0])));
  const Tensor exponent = call.target.cheapened(elementwise(call.target, {value}, exponent_of));
  return {elementwise(call.target, {value, exponent},
                      [](const Operands& x, const RunTimeCheck&) { return scaled(as_number(x[0]), -x[1]); }),
          exponent};
}

// A built-in function f(x, is_wrong, message). It returns x, and reacts at each element where is_wrong.
Builtin check_of_elements(Reaction reaction) {
  return {3, 3, [reaction](Call& call) {
            const Tensor& value = call.arguments[0];
            if (call.arguments[1].uniform == 0) return Values{value};
            return Values{elementwise(call.target, {value, call.arguments[1]},
                                      [reaction, message = call.arguments[2].text().value()](
                                          const Operands& x, const RunTimeCheck& check) {
                                        return checked(x[0], is_nonzero(x[1]), message, reaction, check);
                                      })};
          }};
}

void add_operators(Builtins& builtins) {
  builtins["plus"] = binary(std::plus(), OnComplex::ByParts);
  builtins["minus"] = binary(std::minus(), OnComplex::ByParts);
  builtins["times"] = binary(std::multiplies(), OnComplex::ByParts);
  builtins["rdivide"] = binary(std::divides(), OnComplex::ByParts);
  builtins["ldivide"] = binary([](const Scalar& a, const Scalar& b) { return b / a; });
  builtins["uminus"] = unary(std::negate(), OnComplex::ByParts);
  builtins["uplus"] = unary(as_number);
  builtins["power"] = {2, 2, power_of_elements, true};
  for (const Op op : {Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge}) {
    builtins[std::string(name_of(op))] = test(2, [op](const Operands& x) { return compare(op, x[0], x[1]); });
  }
  builtins["not"] = on_truths(1, [](const auto& x) { return !x[0]; });
  builtins["and"] = on_truths(2, [](const auto& x) { return x[0] && x[1]; });
  builtins["or"] = on_truths(2, [](const auto& x) { return x[0] || x[1]; });
  builtins["xor"] = on_truths(
      2, [](const auto& x) { return compare(Op::Ne, Scalar::logical(x[0]), Scalar::logical(x[1])); });
}

void add_mathematics(Builtins& builtins) {
  for (const char* name : {"sqrt", "cbrt",  "exp",   "expm1", "log",  "log2", "log10",  "log1p",
                           "sin",  "cos",   "tan",   "asin",  "acos", "atan", "sinh",   "cosh",
                           "tanh", "asinh", "acosh", "atanh", "erf",  "erfc", "tgamma", "lgamma"}) {
    const Op op = op_named(name).value();
    const bool has_cut = op == Op::Sqrt || op == Op::Log || op == Op::Log2 || op == Op::Log10;
    const char* known_as = op == Op::Tgamma ? "gamma" : op == Op::Lgamma ? "gammaln" : name;
    builtins[known_as] = on_elements(
        1, [op](const Operands& x, const RunTimeCheck& check) { return library_function(op, x[0], check); },
        has_cut ? OnComplex::HasCut : OnComplex::MayLeaveReals);
  }
  builtins["log2"].apply = [logarithm = builtins["log2"].apply](Call& call) {
    return call.result_count > 1 ? fraction_and_exponent(call) : logarithm(call);
  };
  for (const Op op : {Op::Atan2, Op::OwnHypot}) {
    builtins[std::string(name_of(op))] =
        binary([op](const Scalar& a, const Scalar& b) { return library_function(op, a, b); },
               op == Op::Atan2 ? OnComplex::NeedsReals : OnComplex::KeepsReals);
  }
  for (const auto& [name, op] : std::map<std::string, Op>{
           {"floor", Op::Floor}, {"ceil", Op::Ceil}, {"round", Op::Round}, {"fix", Op::Trunc}}) {
    builtins[name] = unary([how = op](const Scalar& x) { return rounded(how, x); });
  }
  builtins["mod"] = binary([](const Scalar& a, const Scalar& b) { return remainder(Op::Floor, a, b); },
                           OnComplex::NeedsReals);
  builtins["rem"] = binary([](const Scalar& a, const Scalar& b) { return remainder(Op::Trunc, a, b); },
                           OnComplex::NeedsReals);
  builtins["div"] = binary(floor_quotient);
  builtins["abs"] = unary(magnitude);
  builtins["sign"] = unary(sign_of);
  builtins["isnan"] = test(1, [](const Operands& x) { return is_nan(x[0]); });
  builtins["real"] = unary([](const Scalar& x) { return as_number(real_part(x)); }, OnComplex::ByParts);
  builtins["imag"] = {1, 1,
                      [](Call& call) {
                        // narrowed() would turn -0 into 0 in a real array. It is skipped where it has to scan
                        // the array, since a stream would then wait for its last element.
                        const Tensor& value = call.arguments[0];
                        if (value.is_scalar() || is_proved_real(value))
                          call.arguments[0] = narrowed(call.target, value);
                        return unary([](const Scalar& x) { return as_number(imaginary_part(x)); },
                                     OnComplex::ByParts)
                            .apply(call);
                      },
                      true};
  builtins["angle"] =
      unary([](const Scalar& x) { return library_function(Op::Atan2, imaginary_part(x), real_part(x)); },
            OnComplex::HasCut);
  builtins["conj"] = unary(conjugate, OnComplex::ByParts);
  builtins["internal_complex"] = binary(make_complex, OnComplex::MayLeaveReals);
  builtins["complex"] = {1, 2, complex_of_parts, true};
  builtins["internal_real"] = unary([](const Scalar& x) { return x; }, OnComplex::NeedsReals);
  builtins["internal_root_of_unity"] = binary(root_of_unity, OnComplex::MayLeaveReals);
  builtins["internal_scaled"] = binary(scaled, OnComplex::MayLeaveReals);
}

}  // namespace

void add_elementwise(Builtins& builtins) {
  add_operators(builtins);
  add_mathematics(builtins);
  for (const Op op : {Op::And, Op::Or, Op::Xor}) {
    builtins["bit" + std::string(name_of(op))] = on_elements(
        2, [op](const Operands& x, const RunTimeCheck& check) { return bitwise(op, x[0], x[1], check); },
        OnComplex::NeedsReals);
  }
  builtins["bitshift"] = on_elements(
      2, [](const Operands& x, const RunTimeCheck& check) { return shifted(x[0], x[1], check); },
      OnComplex::NeedsReals);
  builtins["internal_checked"] = check_of_elements(Reaction::StopInSoftware);
  builtins["internal_warned"] = check_of_elements(Reaction::Warn);
  // internal_merge(condition, a, b) chooses element by element, between two values of one class.
  builtins["internal_merge"] = on_elements(3, [](const Operands& x, const RunTimeCheck&) {
    return select(is_nonzero(x[0]), x[1], convert(x[2], x[1].type()));
  });
}

}  // namespace kpnc::matlab
