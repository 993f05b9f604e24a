#include "transform/circuit/datapath/operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "transform/circuit/datapath/integer_operations.hpp"
#include "transform/circuit/datapath/word_arithmetic.hpp"

namespace kpnc {
namespace {

bool is_rounding(Op op) { return op >= Op::Floor && op <= Op::Rint; }

// Operations on floats of one type.
class FloatUnit {
 public:
  FloatUnit(Numbers& numbers, Type type)
      : numbers_(numbers), builder_(numbers.builder), type_(std::move(type)) {}

  std::optional<Number> build(Op op, const Number& a, const Number& b) {
    if (is_rounding(op) && a.ratio && !may_be_zero(a.ratio->divisor)) return whole_part(op, *a.ratio);
    if (op == Op::Fmin || op == Op::Fmax) return build(op == Op::Fmin ? Op::Min : Op::Max, b, a);
    if (a.is_ieee || b.is_ieee) return in_ieee(op, a, b);
    const std::optional<Number> result = exactly(op, a, b);
    if (result && is_exact_in(numbers_.format_of(*result), type_)) return result;
    std::optional<Number> rounded = in_ieee(op, a, b);
    if (op == Op::Div) rounded->ratio = ratio_of(a, b);
    return rounded;
  }

  Number convert(Op op, const Number& number, const Type& to) {
    if (to.is_float()) {
      if (!number.is_ieee) return from_exact(number, to);
      if (to == type_) return number;
      const int precision = precision_of(type_);
      const FloatOperator converter{
          .op = op,
          .name = "convert",
          .steps = 6,
          .parameters = {{"FROM_EXPONENT", type_.bits() - precision}, {"FROM_FRACTION", precision - 1}},
          .operand_bits = type_.bits()};
      return {numbers_.call(converter, to, {number.net}), true};
    }
    if (op == Op::Convert && to.kind == Kind::Bool)
      return {builder_.invert(builder_.is_zero(number.is_ieee ? without_sign(number.net) : number.net))};
    const Range limits = Format::of(to).range;
    if (op == Op::Saturate && number.ratio)
      return {saturated_quotient(builder_, number.ratio->dividend, number.ratio->divisor, limits)};
    const bool is_direct = op == Op::Convert && number.is_ieee && !number.ratio;
    const Number whole =
        is_direct ? number : *build(op == Op::Saturate ? Op::Round : Op::Trunc, number, number);
    if (!whole.is_ieee) return {clamp(builder_, whole.net, limits)};
    const int bits = std::max(to.bits(), 2);
    const Net integer = numbers_.call({.op = Op::Convert,
                                       .name = "to_integer",
                                       .steps = 3,
                                       .parameters = {{"BITS", bits}},
                                       .result_bits = bits + 1},
                                      type_, {whole.net});
    return {clamp(builder_, builder_.resize(integer, Range::of_signed_bits(bits + 1)), limits)};
  }

  Number from_exact(const Number& number, const Type& to) {
    return is_exact_in(numbers_.format_of(number), to) ? number : Number{numbers_.ieee(number, to), true};
  }

 private:
  bool may_be_zero(Net net) const { return builder_.range(net).contains({0, 0}); }
  Net without_sign(Net bits) { return builder_.low_bits(bits, type_.bits() - 1); }
  Net sign_bit(Net bits) { return builder_.bit(bits, type_.bits() - 1); }
  Net with_sign(Net bits, Net sign) {
    const Net size = without_sign(bits);
    return builder_.add(builder_.shift_left(sign, type_.bits() - 1), size);
  }

  // An exact number that is -0 if `net` is zero and `sign` is set.
  Number signed_zero(Net net, int scale, Net sign) {
    return numbers_.with_negative_zero({net, false, scale}, builder_.both(builder_.is_zero(net), sign));
  }

  // With a short dividend, rounding the quotient to a float cannot move it onto an integer or a half. So
  // rounding that float to an integer gives the same as integer division.
  std::optional<Ratio> ratio_of(const Number& a, const Number& b) {
    const int scale = std::max(a.scale, b.scale);
    const Net a_sign = numbers_.sign_of(a);
    const Ratio ratio{numbers_.at_scale(a, scale), numbers_.at_scale(b, scale),
                      builder_.differ(a_sign, numbers_.sign_of(b))};
    const bool is_modest = builder_.range(ratio.dividend).bits() < precision_of(type_) - 2 &&
                           builder_.range(ratio.divisor).bits() <= 64;
    return is_modest && !b.negative_zero ? std::optional(ratio) : std::nullopt;
  }

  Number whole_part(Op rounding, const Ratio& ratio) {
    return signed_zero(rounded_quotient(builder_, ratio.dividend, ratio.divisor, rounding), 0, ratio.sign);
  }

  Number negated(const Number& number) {
    return signed_zero(builder_.negate(number.net), number.scale, builder_.invert(numbers_.sign_of(number)));
  }

  // The operation on exact numbers, in fixed point. The caller checks that the float type holds the result.
  std::optional<Number> exactly(Op op, const Number& a, const Number& b) {
    const int scale = std::max(a.scale, b.scale);
    const Net left = numbers_.at_scale(a, scale);
    const Net right = numbers_.at_scale(b, scale);
    const Net a_sign = numbers_.sign_of(a);
    const Net b_sign = numbers_.sign_of(b);
    const Net a_is_negative_zero = a.negative_zero.value_or(builder_.constant(0));
    if (is_comparison(op)) return Number{integer_operation(numbers_, op, type_, left, right)};
    if (is_rounding(op)) return whole_part(op, {a.net, builder_.constant(power_of_two(a.scale)), a_sign});
    switch (op) {
      case Op::Add:
      case Op::Sub: {
        const Net sum = op == Op::Add ? builder_.add(left, right) : builder_.subtract(left, right);
        const Net b_keeps_sign =
            op == Op::Add ? b.negative_zero.value_or(builder_.constant(0)) : builder_.invert(b_sign);
        return signed_zero(sum, scale, builder_.both(a_is_negative_zero, b_keeps_sign));
      }
      case Op::Mul: {
        const Net sign =
            a.net == b.net && a_sign == b_sign ? builder_.constant(0) : builder_.differ(a_sign, b_sign);
        const Net result = product(builder_, a.net, b.net, numbers_.options.timing);
        // With a factor that is never zero or negative, only -0 gives -0.
        for (const auto& [factor, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
          if (builder_.range(factor->net).low > 0)
            return Number{result, false, a.scale + b.scale, other->negative_zero};
        }
        return signed_zero(result, a.scale + b.scale, sign);
      }
      case Op::Div: {
        const std::optional<Number> factor = reciprocal(b);
        return factor && !factor->is_ieee ? exactly(Op::Mul, a, *factor) : std::nullopt;
      }
      case Op::Rem: {
        if (may_be_zero(right) || std::max(builder_.range(left).bits(), builder_.range(right).bits()) >= 64)
          return std::nullopt;
        return signed_zero(integer_operation(numbers_, op, Kind::I64, left, right), scale, a_sign);
      }
      case Op::Neg: return negated(a);
      case Op::Copysign: {
        const Net size = magnitude(builder_, a.net);
        return signed_zero(builder_.mux(b_sign, builder_.negate(size), size), a.scale, b_sign);
      }
      case Op::Abs: return Number{magnitude(builder_, a.net), false, a.scale};
      case Op::Min:
      case Op::Max: {
        const Net takes_a = op == Op::Min ? builder_.at_most(left, right) : builder_.at_most(right, left);
        Number chosen = numbers_.select(takes_a, a, b, type_);
        if (chosen.is_ieee) return std::nullopt;
        chosen.net = op == Op::Min ? smaller(builder_, left, right) : larger(builder_, left, right);
        chosen.scale = scale;
        return chosen;
      }
      default: return std::nullopt;
    }
  }

  // 1 / number for a constant power of two, where multiplying by that gives the same bits as dividing.
  std::optional<Number> reciprocal(const Number& number) {
    const WideInt value = number.is_ieee ? 0 : builder_.value_of(number.net).value_or(0);
    if (!is_power_of_two(value)) return std::nullopt;
    return numbers_.constant(type_, Value::of_float(std::ldexp(1, number.scale + 1 - bit_length(value))));
  }

  Net compare(Op op, Net a, Net b) {
    if (op == Op::Gt || op == Op::Ge) std::swap(a, b);
    const Net flags =
        numbers_.call({.op = op, .name = "compare", .steps = 1, .result_bits = 2}, type_, {a, b});
    const Net is_less = builder_.bit(flags, 1);
    const Net is_equal = builder_.bit(flags, 0);
    if (op == Op::Eq || op == Op::Ne) return op == Op::Eq ? is_equal : builder_.invert(is_equal);
    return op == Op::Lt || op == Op::Gt ? is_less : builder_.either(is_less, is_equal);
  }

  Net is_nan(Net bits) {
    const int fraction = precision_of(type_) - 1;
    const Net has_fraction = builder_.invert(builder_.is_zero(builder_.low_bits(bits, fraction)));
    const Net all_ones = builder_.constant(Range::of_bits(type_.bits() - 1 - fraction).high);
    return builder_.both(builder_.equal(builder_.shift_right(without_sign(bits), fraction), all_ones),
                         has_fraction);
  }

  Net multiply(Net a, Net b) {
    const int precision = precision_of(type_);
    const Timing& timing = numbers_.options.timing;
    int row_bits = timing.products == Products::Whole ? precision : kBlockBits - 1;
    while (timing.products == Products::InLogic && row_bits > 4 &&
           multiplier_delay(precision, row_bits, timing) > timing.budget)
      --row_bits;
    const int rows = (precision + row_bits - 1) / row_bits;
    return numbers_.call({Op::Mul, "multiply", rows + 8, {{"ROW_BITS", row_bits}}}, type_, {a, b});
  }

  std::optional<Number> in_ieee(Op op, const Number& left, const Number& right) {
    const Net a = numbers_.ieee(left, type_);
    const Net b = numbers_.ieee(right, type_);
    const int precision = precision_of(type_);
    const auto result = [](Net bits) { return Number{bits, true}; };
    if (is_comparison(op)) return Number{compare(op, a, b)};
    if (is_rounding(op)) {
      const int mode = static_cast<int>(op) - static_cast<int>(Op::Floor);
      return result(numbers_.call({op, "round", 3, {{"MODE", mode}}}, type_, {a}));
    }
    switch (op) {
      case Op::Add: return result(numbers_.call({op, "add", 10}, type_, {a, b}));
      case Op::Sub:
        return result(numbers_.call({op, "add", 10}, type_, {a, with_sign(b, builder_.invert(sign_bit(b)))}));
      case Op::Mul: return result(multiply(a, b));
      case Op::Div:
        if (const std::optional<Number> factor = reciprocal(right))
          return result(multiply(a, numbers_.ieee(*factor, type_)));
        return result(numbers_.call({op, "divide", precision + 12}, type_, {a, b}));
      case Op::Sqrt: return result(numbers_.call({op, "sqrt", precision + 11}, type_, {a}));
      case Op::Neg: return result(with_sign(a, builder_.invert(sign_bit(a))));
      case Op::Abs: return result(without_sign(a));
      case Op::Copysign: return result(with_sign(a, sign_bit(b)));
      case Op::Min:
      case Op::Max: {
        const Net wins = compare(op == Op::Min ? Op::Le : Op::Ge, a, b);
        return result(builder_.mux(builder_.either(wins, is_nan(b)), a, b));
      }
      default: return std::nullopt;
    }
  }

  Numbers& numbers_;
  ModuleBuilder& builder_;
  Type type_;
};

Number convert_integer(Numbers& numbers, Op op, const Number& number, const Type& to) {
  ModuleBuilder& builder = numbers.builder;
  if (to.is_float()) return FloatUnit(numbers, to).from_exact(number, to);
  if (op == Op::Saturate) return {clamp(builder, number.net, Format::of(to).range)};
  if (to.kind == Kind::Bool) return {builder.invert(builder.is_zero(number.net))};
  return {builder.resize(number.net, Format::of(to).range)};
}

}  // namespace

Number build_operation(Numbers& numbers, const Expr& node, std::span<const Number> operands) {
  const Number& a = operands.front();
  const Number& b = operands.back();
  const Type& from = node.operands[0]->type;
  if (node.op == Op::Select) return numbers.select(a.net, operands[1], b, node.type);
  if (node.op == Op::Reinterpret)
    return from.is_float() ? Number{numbers.ieee(a, from)} : Number{a.net, true};
  if (is_conversion(node.op)) {
    return from.is_float() ? FloatUnit(numbers, from).convert(node.op, a, node.type)
                           : convert_integer(numbers, node.op, a, node.type);
  }
  if (!from.is_float()) return {integer_operation(numbers, node.op, from, a.net, b.net)};
  if (const std::optional<Number> result = FloatUnit(numbers, from).build(node.op, a, b)) return *result;
  throw UserError("no-hardware", node.location,
                  fmt::format("{} of a {} has no hardware", name_of(node.op), from.name()),
                  "--math portable gives hardware sin, cos, exp, log, pow, atan2, hypot and tanh. Any "
                  "function of an integer of up to 16 bits becomes a table.");
}

std::optional<Number> exact_modulus(Numbers& numbers, const Type& type, const Number& dividend,
                                    const Number& divisor) {
  if (dividend.is_ieee || divisor.is_ieee) return std::nullopt;
  ModuleBuilder& builder = numbers.builder;
  const int scale = std::max(dividend.scale, divisor.scale);
  const Net a = numbers.at_scale(dividend, scale);
  const Net m = numbers.at_scale(divisor, scale);
  const bool is_modest = std::max(builder.range(a).bits(), builder.range(m).bits()) < precision_of(type) - 2;
  if (!is_modest || builder.range(m).low <= 0) return std::nullopt;
  if (builder.value_of(m) || !builder.range(a).is_signed())
    return Number{divide(builder, a, m).remainder, false, scale};
  const Net left = divide(builder, magnitude(builder, a), m).remainder;
  const Net wraps = builder.both(builder.is_negative(a), builder.invert(builder.is_zero(left)));
  const Net result = builder.mux(wraps, builder.subtract(m, left), left);
  return Number{builder.resize(result, {0, builder.range(m).high - 1}), false, scale};
}

Net stored_bits(Numbers& numbers, Number number, const Format& format, const Type& type) {
  if (number.is_ieee && !format.is_ieee) {
    ModuleBuilder& builder = numbers.builder;
    FloatUnit unit(numbers, type);
    const Net is_negative_zero = builder.equal(number.net, builder.constant(power_of_two(type.bits() - 1)));
    const Number factor = numbers.constant(type, Value::of_float(std::ldexp(1, format.scale)));
    const Number whole = format.scale == 0 ? number : *unit.build(Op::Mul, number, factor);
    number = {unit.convert(Op::Convert, whole, Kind::I64).net, false, format.scale, is_negative_zero};
  }
  return numbers.pack(number, format, type);
}

}  // namespace kpnc
