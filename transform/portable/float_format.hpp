// Unpacks IEEE 754 numbers into fixed point, and packs results. Packing is a function's only rounding to the
// float type.
#pragma once

#include "transform/portable/fixed.hpp"

namespace kpnc::portable {

// A "size" is the bits of a float without its sign. Sizes are ordered as the magnitudes are.
struct FloatFormat {
  static FloatFormat of(const Type& type);

  int fraction_bits() const { return precision - 1; }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  WideInt size_of_power(int exponent) const { return WideInt{exponent + bias()} << fraction_bits(); }
  WideInt one() const { return size_of_power(0); }
  WideInt infinity() const { return size_of_power(bias() + 1); }

  // The size of the nearest float, which may be subnormal or infinite. The significand is zero, or at least
  // 2^lowest.
  Word rounded(const Scaled& number, int lowest) const;
  // Every NaN is the same one: quiet, positive and without a payload.
  ExprPtr packed(const Truth& is_nan, const Truth& is_negative, const Word& size) const;

  Type type;
  int precision;
  int exponent_bits;
  int places;  // The working precision: the binary places of intermediate values near 1.
};

struct Float {
  static Float of(const ExprPtr& number);

  Truth is_zero() const { return size == 0; }
  Truth is_infinite() const { return size == format.infinity(); }
  Truth is_nan() const { return size > format.infinity(); }
  // Below 2 to this power, x * x / 2 is less than a quarter of a unit in the last place. Then cos(x) rounds
  // to 1, and sin(x) to x.
  int tiny_exponent() const { return -(format.precision / 2 + 1); }
  Truth is_tiny() const { return size < format.size_of_power(tiny_exponent()); }

  // The magnitude with a significand in [1, 2). Zero and subnormal numbers come out wrong, but still tiny. An
  // infinity becomes the first power of two above the finite numbers.
  Scaled as_if_normal() const;
  // Likewise, but exact for subnormal numbers, at the cost of a shifter. The significand of zero is zero.
  Scaled magnitude() const;

  FloatFormat format;
  Truth is_negative;
  Word size;
};

}  // namespace kpnc::portable
