// The hyperbolic tangent, straight from tables. Their segments grow with x, as the function flattens.
#include "transform/portable/functions.hpp"
#include "transform/portable/piecewise.hpp"

namespace kpnc::portable {
namespace {

constexpr int kSegmentPlaces = 4;

// The function in the table. Below position 1, it is tanh(x) / x at x = position. From there on it is
// tanh(x), and position k to k + 1 covers x from 2^(k - 1) to 2^k.
Precise tabulated(Precise position) {
  const int octave = position.floor();
  if (octave == 0) return precise::tanh_over_x(position);
  const Precise decay = precise::exp((octave - 1 - position) * (1 << octave));
  return (1 - decay) / (1 + decay);
}

}  // namespace

ExprPtr tanh(const Float& x) {
  const FloatFormat& format = x.format;
  // From 2 to this power on, the result rounds to 1.
  const int flat = format.type == Kind::F32 ? 4 : 5;
  const Scaled parts = x.as_if_normal();
  const Truth is_small = parts.exponent < 0;
  const Scaled small{parts.significand, max(min(parts.exponent, -1), x.tiny_exponent())};
  const Fixed in_octaves = Fixed{(parts.exponent + 1).low_bits(3)} + parts.significand.fraction();
  const Fixed position = select(is_small, small.fixed(format.places - 1, -1), in_octaves);
  const Fixed value = evaluate({tabulated, format.places - 2, kSegmentPlaces, flat + 1}, position);
  const Scaled factor = select(is_small, small, {{1}, 0});
  const Word size = format.rounded({product(factor.significand, value, format.places), factor.exponent}, -1);
  return format.packed(x.is_nan(), x.is_negative,
                       select(x.is_tiny(), x.size, select(parts.exponent < flat, size, format.one())));
}

}  // namespace kpnc::portable
