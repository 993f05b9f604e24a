#include "driver/operators/samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace kpnc::operator_test {
namespace {

// A limit, a number near zero or near a power of two, or any.
WideInt draw_whole(const Range& range, std::mt19937_64& dice) {
  const auto near = static_cast<WideInt>(dice() % 3) - 1;
  const WideInt size = power_of_two(static_cast<int>(dice() % static_cast<unsigned>(range.bits() + 1)));
  const WideInt sign = range.is_signed() && dice() % 2 == 0 ? -1 : 1;
  const WideInt any = dice();
  const WideInt choices[] = {
      range.low + near,   range.high + near,   near,
      sign * size + near, sign * (any % size), range.low + any % (range.high - range.low + 1)};
  return std::clamp(choices[dice() % std::size(choices)], range.low, range.high);
}

// Most have full significands and similar magnitudes, so that a missing rounding shows, as in a fused
// multiply-add.
template <typename Float>
double draw_float(std::mt19937_64& dice) {
  using Limits = std::numeric_limits<Float>;
  const Float special[] = {0,
                           0,
                           1,
                           0.5,
                           Limits::infinity(),
                           Limits::quiet_NaN(),
                           Limits::max(),
                           Limits::min(),
                           Limits::denorm_min()};
  const uint64_t kind = dice() % 8;
  const uint64_t exponents = kind == 2 ? 2 * Limits::max_exponent : 8;
  const int exponent = static_cast<int>(dice() % exponents) - static_cast<int>(exponents / 2) - 64;
  const Float size = kind == 0   ? special[dice() % std::size(special)]
                     : kind == 1 ? static_cast<Float>(dice() % 300)
                                 : std::ldexp(static_cast<Float>(dice()), exponent);
  return dice() % 2 == 0 ? size : -size;
}

}  // namespace

Domain domain_of(const Type& type) {
  return {type, type.is_float() ? std::nullopt : std::optional(Range{type.lowest(), type.highest()})};
}

std::vector<Values> draw_calls(const std::vector<Domain>& domains, size_t count) {
  std::mt19937_64 dice;
  std::vector<Values> calls(count);
  for (Values& arguments : calls) {
    for (const auto& [type, range] : domains) {
      if (!range) {
        arguments.push_back(
            Value::of_float(type == Kind::F32 ? draw_float<float>(dice) : draw_float<double>(dice)));
        continue;
      }
      const WideInt number = draw_whole(*range, dice);
      arguments.push_back(type.is_float() ? Value::of_float(static_cast<double>(number))
                                          : Value{static_cast<uint64_t>(number)});
    }
  }
  return calls;
}

}  // namespace kpnc::operator_test
