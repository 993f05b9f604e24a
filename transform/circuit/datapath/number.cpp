#include "transform/circuit/datapath/number.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "transform/circuit/datapath/word_arithmetic.hpp"

namespace kpnc {
namespace {

constexpr int kLongestLatency = 256;
constexpr int kFinestScale = 60;
// A constant with more binary places, such as 0.1, stays in IEEE format.
constexpr int kFinestConstant = 20;

WideInt ieee_bits(double number, const Type& type) {
  if (type.kind == Kind::F32) return std::bit_cast<uint32_t>(static_cast<float>(number));
  return std::bit_cast<uint64_t>(number);
}

}  // namespace

Format Format::of(const Type& type) {
  if (type.is_float()) return {Range::of_bits(type.bits()), true};
  return {{type.lowest(), type.highest()}};
}

Format Format::of(const Type& type, const ValueRange& values) {
  if (!type.is_float()) return {{static_cast<WideInt>(values.low), static_cast<WideInt>(values.high)}};
  if (values.may_be_nan || values.places > kFinestScale ||
      std::ldexp(values.magnitude(), values.places) > std::ldexp(1.0L, precision_of(type)))
    return of(type);
  const auto scaled = [&](ValueRange::Bound bound) {
    return static_cast<WideInt>(std::ldexp(bound, values.places));
  };
  return {{scaled(values.low), scaled(values.high)}, false, values.places, values.may_be_minus_zero};
}

WideInt packed(const Value& value, const Format& format, const Type& type) {
  if (format.is_ieee) return ieee_bits(value.as_float(), type);
  const int bits = format.range.bits();
  if (!type.is_float()) return WideInt{value.bits} & Range::of_bits(bits).high;
  const double number = value.as_float();
  if (number == 0) return std::signbit(number) && format.has_negative_zero ? power_of_two(bits) : 0;
  return static_cast<WideInt>(std::ldexp(number, format.scale)) & Range::of_bits(bits).high;
}

int precision_of(const Type& type) { return type.kind == Kind::F32 ? 24 : 53; }

bool is_exact_in(const Format& format, const Type& type) {
  return format.range.magnitude() <= power_of_two(precision_of(type)) && format.scale <= kFinestScale;
}

Format join(const Format& a, const Format& b, const Type& type) {
  if (a.is_ieee || b.is_ieee) return Format::of(type);
  const int scale = std::max(a.scale, b.scale);
  const auto scaled = [&](const Format& format) {
    const WideInt factor = power_of_two(scale - format.scale);
    return Range{format.range.low * factor, format.range.high * factor};
  };
  const Format both{hull(scaled(a), scaled(b)), false, scale, a.has_negative_zero || b.has_negative_zero};
  return type.is_float() && !is_exact_in(both, type) ? Format::of(type) : both;
}

Number Numbers::constant(const Type& type, const Value& value) {
  if (!type.is_float())
    return {builder.constant(type.is_signed() ? WideInt{value.as_int()} : WideInt{value.bits})};
  const double number = value.as_float();
  for (int scale = 0; scale <= kFinestConstant; ++scale) {
    const double scaled = std::ldexp(number, scale);
    if (scaled != std::trunc(scaled) || std::abs(scaled) > std::ldexp(1, precision_of(type))) continue;
    return with_negative_zero({builder.constant(static_cast<int64_t>(scaled)), false, scale},
                              builder.constant(number == 0 && std::signbit(number) ? 1 : 0));
  }
  return {builder.constant(ieee_bits(number, type)), true};
}

Format Numbers::format_of(const Number& number) const {
  return {builder.range(number.net), number.is_ieee, number.scale, number.negative_zero.has_value()};
}

Net Numbers::pack(const Number& number, const Format& format, const Type& type) {
  if (format.is_ieee) return ieee(number, type);
  ensure(!number.is_ieee, "a rounded number is not sent as an exact one");
  const int bits = format.range.bits();
  const Net value = builder.low_bits(at_scale(number, format.scale), bits);
  if (!format.has_negative_zero || !number.negative_zero) return value;
  return builder.add(builder.shift_left(*number.negative_zero, bits), value);
}

Number Numbers::unpack(Net bits, const Format& format) {
  const int count = format.range.bits();
  Number number{builder.resize(builder.low_bits(bits, count), format.range), format.is_ieee, format.scale};
  if (format.has_negative_zero) number.negative_zero = builder.bit(bits, count);
  return number;
}

Number Numbers::select(Net condition, const Number& if_true, const Number& if_false, const Type& type) {
  if (const std::optional<WideInt> known = builder.value_of(condition))
    return *known != 0 ? if_true : if_false;
  const Format format = join(format_of(if_true), format_of(if_false), type);
  const auto converted = [&](const Number& number) {
    return format.is_ieee ? ieee(number, type) : at_scale(number, format.scale);
  };
  const Net one = converted(if_true);
  const Number chosen{builder.mux(condition, one, converted(if_false)), format.is_ieee, format.scale};
  if (!format.has_negative_zero) return chosen;
  const Net never = builder.constant(0);
  return with_negative_zero(chosen, builder.mux(condition, if_true.negative_zero.value_or(never),
                                                if_false.negative_zero.value_or(never)));
}

Net Numbers::sign_of(const Number& number) {
  const Net is_negative = builder.is_negative(number.net);
  return number.negative_zero ? builder.either(is_negative, *number.negative_zero) : is_negative;
}

Net Numbers::at_scale(const Number& number, int scale) {
  return scale >= number.scale ? builder.shift_left(number.net, scale - number.scale)
                               : builder.shift_right(number.net, number.scale - scale);
}

Number Numbers::with_negative_zero(Number number, Net condition) const {
  number.negative_zero = builder.value_of(condition) == 0 ? std::nullopt : std::optional(condition);
  return number;
}

Net Numbers::ieee(const Number& number, const Type& type) {
  if (number.is_ieee) return number.net;
  const Net sign = sign_of(number);
  const Net size = magnitude(builder, number.net);
  const std::optional<WideInt> known = builder.value_of(size);
  if (known && *known <= power_of_two(precision_of(Kind::F64))) {
    const WideInt bits = ieee_bits(std::ldexp(static_cast<double>(*known), -number.scale), type);
    return builder.add(builder.shift_left(sign, type.bits() - 1), builder.constant(bits));
  }
  const int bits = builder.range(size).bits();
  return call({.op = Op::Convert,
               .name = "from_integer",
               .steps = 6,
               .parameters = {{"BITS", bits}, {"SCALE", number.scale}},
               .operand_bits = bits + 1},
              type, {builder.add(builder.shift_left(sign, bits), size)});
}

Net Numbers::call(const FloatOperator& unit, const Type& type, std::vector<Net> operands) {
  called.insert(unit.op);
  const int steps = unit.steps;
  const int precision = precision_of(type);
  // A typical step adds two significands and chooses a result.
  const double step_delay = adder_delay(precision) + 3 * kLutDelay;
  const int steps_in_a_cycle = std::max(1, static_cast<int>(options.timing.budget / step_delay));
  const auto chosen = options.latencies.find(std::string(name_of(unit.op)));
  if (chosen != options.latencies.end() && chosen->second > kLongestLatency) {
    throw UserError("option-conflict", {},
                    fmt::format("--latency {}={} is too long for hardware", chosen->first, chosen->second),
                    fmt::format("An operator takes at most {} cycles.", kLongestLatency));
  }
  // An operator of one step is plain logic, so that a recurrence through it can run in one cycle.
  const int latency = chosen != options.latencies.end() ? static_cast<int>(chosen->second)
                      : steps == 1                      ? 0
                                                        : (steps + steps_in_a_cycle - 1) / steps_in_a_cycle;
  const int longest_stage = latency == 0 ? steps : (steps + latency - 1) / latency;
  std::vector<Parameter> parameters = {{"EXPONENT", type.bits() - precision}, {"FRACTION", precision - 1}};
  parameters.insert(parameters.end(), unit.parameters.begin(), unit.parameters.end());
  parameters.push_back({"LATENCY", latency});
  return builder.operate({"kpnc_float_" + unit.name, std::move(parameters),
                          unit.operand_bits.value_or(type.bits()), latency, longest_stage * step_delay},
                         std::move(operands), unit.result_bits.value_or(type.bits()));
}

}  // namespace kpnc
