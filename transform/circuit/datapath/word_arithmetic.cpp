#include "transform/circuit/datapath/word_arithmetic.hpp"

#include <algorithm>

#include "transform/circuit/netlist/pairwise.hpp"

namespace kpnc {
namespace {

// An adder tree.
Net sum_of(ModuleBuilder& builder, std::vector<Net> nets) {
  if (nets.empty()) return builder.constant(0);
  while (nets.size() > 1) nets = pairwise(nets, [&](Net a, Net b) { return builder.add(a, b); });
  return nets[0];
}

// The net in pieces of at most `bits` bits, the lowest first. Only the last is signed, and for a DSP block it
// has its sign bit on top of those.
std::vector<Net> limbs_of(ModuleBuilder& builder, Net net, int bits, Products products) {
  const int sign = products == Products::InBlocks && builder.range(net).is_signed() ? 1 : 0;
  std::vector<Net> limbs;
  for (; builder.range(net).bits() > bits + sign; net = builder.shift_right(net, bits))
    limbs.push_back(builder.low_bits(net, bits));
  limbs.push_back(net);
  return limbs;
}

// low + (high << shift), with an adder that is no longer than the bits that overlap.
Net add_shifted(ModuleBuilder& builder, Net low, Net high, int shift) {
  const Net upper = builder.add(builder.shift_right(low, shift), high);
  return builder.add(builder.shift_left(upper, shift), builder.low_bits(low, shift));
}

// The sum of parts[k] << k * shift.
Net sum_shifted(ModuleBuilder& builder, std::vector<Net> parts, int shift) {
  for (; parts.size() > 1; shift *= 2)
    parts = pairwise(parts, [&](Net low, Net high) { return add_shifted(builder, low, high, shift); });
  return parts[0];
}

}  // namespace

Net weighted_sum(ModuleBuilder& builder, const std::vector<Term>& terms, WideInt constant) {
  std::vector<Net> added;
  std::vector<Net> subtracted;
  Range exact{constant, constant};
  for (const Term& term : terms) {
    const WideInt at_low = builder.range(term.net).low * term.factor;
    const WideInt at_high = builder.range(term.net).high * term.factor;
    exact = {exact.low + std::min(at_low, at_high), exact.high + std::max(at_low, at_high)};
    // Canonical signed digits, so 7 * x is (x << 3) - x.
    WideInt rest = term.factor;
    for (int shift = 0; rest != 0; ++shift, rest >>= 1) {
      if ((rest & 1) == 0) continue;
      const bool is_added = (rest & 3) == 1 || rest == 3;
      (is_added ? added : subtracted).push_back(builder.shift_left(term.net, shift));
      rest -= is_added ? 1 : -1;
    }
  }
  if (added.empty())
    return builder.resize(builder.subtract(builder.constant(constant), sum_of(builder, subtracted)), exact);
  const Net sum = builder.subtract(sum_of(builder, added), sum_of(builder, subtracted));
  const Net offset = builder.constant(constant < 0 ? -constant : constant);
  return builder.resize(constant < 0 ? builder.subtract(sum, offset) : builder.add(sum, offset), exact);
}

Net product(ModuleBuilder& builder, Net a, Net b, const Timing& timing, int wanted_bits) {
  if (builder.value_of(a)) std::swap(a, b);
  if (const std::optional<WideInt> factor = builder.value_of(b)) return weighted_sum(builder, {{a, *factor}});
  if (builder.range(a).bits() < builder.range(b).bits()) std::swap(a, b);
  if (builder.range(b) == kCondition) return builder.mux(b, a, builder.constant(0));

  const Net whole = builder.multiply(a, b);
  if (timing.products == Products::Whole) return whole;

  constexpr int kLimbInLogic = 16;
  const bool is_in_logic = timing.products == Products::InLogic;
  const int a_bits =
      std::min(builder.range(a).bits(), is_in_logic ? kLimbInLogic : timing.longer_block_bits - 1);
  int b_bits = std::min({builder.range(b).bits(), a_bits, kBlockBits - 1});
  while (is_in_logic && b_bits > 2 && multiplier_delay(a_bits, b_bits, timing) > timing.budget) --b_bits;

  std::vector<Net> rows;
  for (const Net a_limb : limbs_of(builder, a, a_bits, timing.products)) {
    std::vector<Net> parts;
    for (const Net b_limb : limbs_of(builder, b, b_bits, timing.products)) {
      const auto weight = static_cast<int>(rows.size()) * a_bits + static_cast<int>(parts.size()) * b_bits;
      parts.push_back(weight < wanted_bits ? builder.multiply(a_limb, b_limb) : builder.constant(0));
    }
    rows.push_back(sum_shifted(builder, parts, b_bits));
  }
  const Net sum = sum_shifted(builder, rows, a_bits);
  return builder.resize(sum, builder.range(whole));
}

Division divide(ModuleBuilder& builder, Net dividend, Net divisor) {
  const Range dividends = builder.range(dividend);
  const WideInt least = std::max<WideInt>(builder.range(divisor).low, 1);
  const WideInt most = std::max(builder.range(divisor).high, least);
  if (least == most && is_power_of_two(most)) {
    const int shift = bit_length(most) - 1;
    return {builder.shift_right(dividend, shift), builder.low_bits(dividend, shift)};
  }
  if (dividends.is_signed()) {
    const WideInt laps = (most - 1 - dividends.low) / most;
    const Division raised = divide(builder, builder.add(dividend, builder.constant(laps * most)), divisor);
    return {builder.subtract(raised.quotient, builder.constant(laps)), raised.remainder};
  }
  const int steps = bit_length(dividends.high / least);
  Division division{builder.constant(0), dividend};
  for (int step = steps - 1; step >= 0; --step) {
    const Net partial = step == steps - 1 ? builder.shift_right(dividend, step)
                                          : builder.add(builder.shift_left(division.remainder, 1),
                                                        builder.bit(dividend, step));
    const Net difference = builder.subtract(partial, divisor);
    const Net fits = builder.invert(builder.is_negative(difference));
    const Net rest = builder.resize(difference, {0, std::max<WideInt>(builder.range(difference).high, 0)});
    division = {builder.add(builder.shift_left(division.quotient, 1), fits),
                builder.resize(builder.mux(fits, rest, partial), {0, most - 1})};
  }
  return {builder.resize(division.quotient, {dividends.low / most, dividends.high / least}),
          division.remainder};
}

std::vector<Net> all_but_each(ModuleBuilder& builder, const std::vector<Net>& conditions) {
  std::vector<Net> results{builder.constant(1)};
  for (const Net condition : conditions) results.push_back(builder.both(results.back(), condition));
  Net later = builder.constant(1);
  for (size_t at = conditions.size(); at-- > 0;) {
    results[at] = builder.both(results[at], later);
    later = builder.both(later, conditions[at]);
  }
  return results;
}

Net any_of(ModuleBuilder& builder, std::vector<Net> conditions) {
  for (size_t at = 0; at + 1 < conditions.size(); at += 2)
    conditions.push_back(builder.either(conditions[at], conditions[at + 1]));
  return conditions.empty() ? builder.constant(0) : conditions.back();
}

Net magnitude(ModuleBuilder& builder, Net net) {
  const Net chosen = builder.mux(builder.is_negative(net), builder.negate(net), net);
  return builder.resize(chosen, {0, builder.range(net).magnitude()});
}

Net smaller(ModuleBuilder& builder, Net a, Net b) {
  const Range bounds{std::min(builder.range(a).low, builder.range(b).low),
                     std::min(builder.range(a).high, builder.range(b).high)};
  return builder.resize(builder.mux(builder.less(b, a), b, a), bounds);
}

Net larger(ModuleBuilder& builder, Net a, Net b) {
  const Range bounds{std::max(builder.range(a).low, builder.range(b).low),
                     std::max(builder.range(a).high, builder.range(b).high)};
  return builder.resize(builder.mux(builder.less(a, b), b, a), bounds);
}

Net clamp(ModuleBuilder& builder, Net net, const Range& limits) {
  const Range values = builder.range(net);
  const Range kept{std::clamp(values.low, limits.low, limits.high),
                   std::clamp(values.high, limits.low, limits.high)};
  const Net low = builder.constant(limits.low);
  const Net high = builder.constant(limits.high);
  const Net is_outside = builder.either(builder.less(net, low), builder.less(high, net));
  const Net limit =
      values.low >= limits.low ? high
      : values.high <= limits.high
          ? low
          : builder.mux(builder.less(net, builder.constant(std::clamp<WideInt>(0, limits.low, limits.high))),
                        low, high);
  return builder.resize(builder.mux(is_outside, limit, builder.resize(net, kept)), kept);
}

}  // namespace kpnc
