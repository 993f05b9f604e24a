// Powers and logarithms.
#include "transform/portable/functions.hpp"
#include "transform/portable/piecewise.hpp"

namespace kpnc::portable {
namespace {

Truth never() { return {make_bool(false)}; }

// The bits of 2^z, where z is given as a sign and a magnitude. The magnitude's significand is zero or at
// least 1.
Word power_of_two(const FloatFormat& format, const Truth& is_negative, const Scaled& z) {
  // From here on, the result is zero or infinite anyway.
  const int highest = format.exponent_bits;
  const Fixed size = Scaled{z.significand, min(z.exponent, highest)}.fixed(format.places, highest);
  const Fixed power = flipped_if(is_negative, size);
  const Piecewise shape{[](Precise x) { return precise::exp(x * precise::ln2()); }, format.places - 3};
  return format.rounded({evaluate(shape, power.fraction()), power.floor()}, -1);
}

// The binary places that z's significand needs. Up to exponent_bits - 1 of them move above the point, while
// 2^z is a normal number.
int places_of_power(const FloatFormat& format) { return format.places + format.exponent_bits - 1; }

struct Logarithm {
  Truth is_negative;
  Scaled size;  // The significand is zero for x = 1.
};

constexpr int kLowestOfLogarithm = -4;

// factor * ln |x|, to a relative error of about 2^-accuracy / factor. It writes |x| as 2^whole * (1 + u),
// with -1/4 <= u < 1/2, so that nothing cancels near 1.
Logarithm logarithm(const Float& x, Precise factor, int accuracy) {
  const Scaled parts = x.magnitude();
  const Fixed fraction = parts.significand.fraction();
  const Truth is_halved = fraction.word.bit(fraction.places - 1);
  const Word whole = parts.exponent + Word::of(is_halved.expr);
  const Fixed distance =
      select(is_halved, (Fixed{1} - fraction).scaled(-1), fraction).modulo_power_of_two(-1);
  const auto ratio = [&](Precise at) {
    return factor * precise::ln1p_over_x((2 * at).floor() == 0 ? at : (at - 1) / 2);
  };
  // If `whole` is 0, the result is about u. So a small u is normalised, to keep its relative accuracy.
  const Scaled near = normalised({distance, 0}, -distance.places, distance.places);
  const Scaled u = select(whole == 0, {near.significand.scaled(-1), near.exponent + 1}, {distance, 0});
  const int places = accuracy + 4;
  const Fixed part = product(u.significand, evaluate({ratio, accuracy}, fraction), places);
  const Fixed step = Fixed::of(factor * precise::ln2(), places + x.format.exponent_bits);
  const bool counts_octaves = step.word.least() == WideInt{1} << step.places;
  const Fixed octaves = counts_octaves ? Fixed{whole} : product({whole}, step, places);
  const Fixed sum = octaves + flipped_if(is_halved, part);
  const Truth is_negative = x.size < x.format.one();
  return {is_negative, {flipped_if(is_negative, sum), u.exponent}};
}

ExprPtr packed_logarithm(const Float& x, Precise factor, int accuracy) {
  const auto [is_negative, size] = logarithm(x, factor, accuracy);
  const FloatFormat& format = x.format;
  return format.packed(
      x.is_nan() | (x.is_negative & !x.is_zero()), is_negative,
      select(x.is_zero() | x.is_infinite(), format.infinity(), format.rounded(size, kLowestOfLogarithm)));
}

struct Wholeness {
  Truth is_whole;
  Truth is_odd;
};

// y must not be zero. An infinity counts as even.
Wholeness wholeness_of(const Float& y) {
  const Scaled parts = y.as_if_normal();
  const Word places = y.format.fraction_bits() - parts.exponent;
  const Word unit = Word(1) << min(max(places, 0), y.format.precision);
  const Word& bits = parts.significand.word;
  const Truth is_whole = (bits & (unit - 1)) == 0;
  return {is_whole, is_whole & (places >= 0) & ((bits & unit) > 0)};
}

}  // namespace

ExprPtr exp(const Float& x) {
  const Scaled parts = x.as_if_normal();
  const int places = places_of_power(x.format);
  const Scaled z{product(parts.significand, Fixed::of(1 / precise::ln2(), places), places), parts.exponent};
  return x.format.packed(x.is_nan(), never(), power_of_two(x.format, x.is_negative, z));
}

ExprPtr exp2(const Float& x) {
  return x.format.packed(x.is_nan(), never(), power_of_two(x.format, x.is_negative, x.as_if_normal()));
}

ExprPtr log(const Float& x) { return packed_logarithm(x, 1, x.format.places - 2); }
ExprPtr log2(const Float& x) { return packed_logarithm(x, 1 / precise::ln2(), x.format.places - 2); }
ExprPtr log10(const Float& x) { return packed_logarithm(x, 1 / precise::ln10(), x.format.places - 1); }

// 2^(y * log2 |x|). That is also right for an infinite y.
ExprPtr pow(const Float& x, const Float& y) {
  const FloatFormat& format = x.format;
  const int places = places_of_power(format);
  const auto [is_below_one, size] = logarithm(x, 1 / precise::ln2(), places - 2);
  const Scaled a = normalised(size, kLowestOfLogarithm, places), b = y.as_if_normal();
  const Scaled z{product(a.significand, b.significand, places), a.exponent + b.exponent};
  const Truth shrinks = is_below_one ^ y.is_negative;
  const Truth is_at_end = x.is_zero() | x.is_infinite();
  const Word result =
      select(is_at_end, select(shrinks, Word(0), format.infinity()), power_of_two(format, shrinks, z));
  const auto [is_whole, is_odd] = wholeness_of(y);
  const Truth is_one = y.is_zero() | ((x.size == format.one()) & !x.is_negative);
  const Truth is_complex = x.is_negative & !(is_at_end | is_whole);
  return format.packed((x.is_nan() | y.is_nan() | is_complex) & !is_one, x.is_negative & is_odd,
                       select(is_one, format.one(), result));
}

}  // namespace kpnc::portable
