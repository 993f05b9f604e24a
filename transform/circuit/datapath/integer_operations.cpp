#include "transform/circuit/datapath/integer_operations.hpp"

#include "transform/circuit/datapath/word_arithmetic.hpp"

namespace kpnc {
namespace {

Net negated_if(ModuleBuilder& builder, Net condition, Net net) {
  return builder.mux(condition, builder.negate(net), net);
}

// net / 2^shift in that rounding mode: adds a bias, then shifts right.
Net rounded_shift(ModuleBuilder& builder, Net net, int shift, Op rounding) {
  if (shift == 0) return net;
  const WideInt half = power_of_two(shift - 1);
  const auto choice = [&](Net condition, WideInt if_true, WideInt if_false) {
    const Net one = builder.constant(if_true);
    return builder.mux(condition, one, builder.constant(if_false));
  };
  const Net bias = rounding == Op::Floor   ? builder.constant(0)
                   : rounding == Op::Ceil  ? builder.constant(2 * half - 1)
                   : rounding == Op::Trunc ? choice(builder.is_negative(net), 2 * half - 1, 0)
                   : rounding == Op::Round ? choice(builder.is_negative(net), half - 1, half)
                                           : choice(builder.bit(net, shift), half, half - 1);
  return builder.shift_right(builder.add(net, bias), shift);
}

Net compare(ModuleBuilder& builder, Op op, Net a, Net b) {
  switch (op) {
    case Op::Eq: return builder.equal(a, b);
    case Op::Ne: return builder.invert(builder.equal(a, b));
    case Op::Lt: return builder.less(a, b);
    case Op::Le: return builder.at_most(a, b);
    case Op::Gt: return builder.less(b, a);
    default: return builder.at_most(b, a);
  }
}

// The product of two uint64 is too wide for a net. Its upper part is clamped first, which is safe since the
// result saturates anyway.
Net product_for_clamping(Numbers& numbers, Net a, Net b) {
  ModuleBuilder& builder = numbers.builder;
  const Timing& timing = numbers.options.timing;
  if (bit_length(builder.range(a).high) + bit_length(builder.range(b).high) <= 126)
    return product(builder, a, b, timing);
  const Net high =
      clamp(builder, product(builder, a, builder.shift_right(b, 32), timing), {0, power_of_two(32)});
  const Net low = product(builder, a, builder.low_bits(b, 32), timing);
  return builder.add(builder.shift_left(high, 32), low);
}

// The result before it is wrapped or clamped to the type.
Net unbounded_result(Numbers& numbers, Op op, const Type& type, Net a, Net b) {
  ModuleBuilder& builder = numbers.builder;
  const Net zero = builder.constant(0);
  // Reads a uint64 as signed. That keeps the low bits of a product or a shift, and keeps its range within 128
  // bits.
  const auto modest = [&](Net net) {
    return type.kind == Kind::U64 ? builder.resize(net, Range::of_signed_bits(64)) : net;
  };
  const auto shift_count = [&] { return builder.low_bits(b, bit_length(type.bits() - 1)); };
  switch (op) {
    case Op::Add:
    case Op::AddSat: return builder.add(a, b);
    case Op::Sub:
    case Op::SubSat: return builder.subtract(a, b);
    case Op::Mul: a = modest(a); return product(builder, a, modest(b), numbers.options.timing, type.bits());
    case Op::MulSat: return product_for_clamping(numbers, a, b);
    case Op::Div: {
      const Net quotient = rounded_quotient(builder, a, b, Op::Trunc);
      return builder.mux(builder.is_zero(b), zero, quotient);
    }
    case Op::DivSat: return saturated_quotient(builder, a, b, Format::of(type).range);
    case Op::Rem: {
      const Net size = magnitude(builder, a);
      const Net left = divide(builder, size, magnitude(builder, b)).remainder;
      const Net signed_left = negated_if(builder, builder.is_negative(a), left);
      return builder.mux(builder.is_zero(b), zero, signed_left);
    }
    case Op::Neg: return builder.negate(a);
    case Op::Abs: return magnitude(builder, a);
    case Op::Min: return smaller(builder, a, b);
    case Op::Max: return larger(builder, a, b);
    case Op::And: return builder.both(a, b);
    case Op::Or: return builder.either(a, b);
    case Op::Xor: return builder.differ(a, b);
    case Op::Not:
      return type.kind == Kind::Bool ? builder.invert(a) : builder.differ(a, builder.constant(-1));
    case Op::Shl: a = modest(a); return builder.shift_left_by(a, shift_count());
    case Op::Shr: return builder.shift_right_by(a, shift_count());
    default: throw InternalError(std::string(name_of(op)) + " is not an integer operation");
  }
}

}  // namespace

Net rounded_quotient(ModuleBuilder& builder, Net dividend, Net divisor, Op rounding) {
  if (const WideInt known = builder.value_of(divisor).value_or(0); is_power_of_two(known))
    return rounded_shift(builder, dividend, bit_length(known) - 1, rounding);
  const Net dividend_sign = builder.is_negative(dividend);
  const Net is_negative = builder.differ(dividend_sign, builder.is_negative(divisor));
  const Net size = magnitude(builder, divisor);
  const auto [quotient, remainder] = divide(builder, magnitude(builder, dividend), size);
  const Net is_inexact = builder.invert(builder.is_zero(remainder));
  const Net doubled = builder.shift_left(remainder, 1);
  const Net goes_up = rounding == Op::Trunc   ? builder.constant(0)
                      : rounding == Op::Floor ? builder.both(is_inexact, is_negative)
                      : rounding == Op::Ceil  ? builder.both(is_inexact, builder.invert(is_negative))
                      : rounding == Op::Round
                          ? builder.at_most(size, doubled)
                          : builder.less(size, builder.add(doubled, builder.bit(quotient, 0)));
  return negated_if(builder, is_negative, builder.add(quotient, goes_up));
}

Net saturated_quotient(ModuleBuilder& builder, Net dividend, Net divisor, const Range& limits) {
  const Net quotient = clamp(builder, rounded_quotient(builder, dividend, divisor, Op::Round), limits);
  const Net zero = builder.constant(0);
  const Net lowest = builder.constant(limits.low);
  const Net highest = builder.constant(limits.high);
  const Net limit = builder.mux(builder.is_negative(dividend), lowest, highest);
  const Net over_zero = builder.mux(builder.is_zero(dividend), zero, limit);
  return builder.mux(builder.is_zero(divisor), over_zero, quotient);
}

Net integer_operation(Numbers& numbers, Op op, const Type& type, Net a, Net b) {
  ModuleBuilder& builder = numbers.builder;
  if (is_comparison(op)) return compare(builder, op, a, b);
  const Net result = unbounded_result(numbers, op, type, a, b);
  const Range limits = Format::of(type).range;
  return op >= Op::AddSat && op <= Op::DivSat ? clamp(builder, result, limits)
                                              : builder.resize(result, limits);
}

}  // namespace kpnc
