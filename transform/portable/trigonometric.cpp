// Sine, cosine and tangent.
#include "transform/portable/functions.hpp"
#include "transform/portable/piecewise.hpp"
#include "transform/portable/quarter_turns.hpp"

namespace kpnc::portable {
namespace {

Truth is_not_finite(const Float& x) { return x.size >= x.format.infinity(); }

// r * ratio, with a significand of at least 1/2, where r is a distance from a whole quarter turn.
Scaled times_distance(const FloatFormat& format, const Fixed& r, const Fixed& ratio) {
  const Scaled parts = normalised({r, 0}, closest_to_quarter_turn(format), format.places);
  return {product(parts.significand, ratio, format.places), parts.exponent};
}

// The bits of |sin|, for an angle in quarter turns.
Word size_of_sine(const FloatFormat& format, const Fixed& turns) {
  const Fixed r = flipped_if(turns.floor().bit(0), turns.fraction()).fraction();
  const auto ratio = [](Precise at) {
    return precise::pi() / 2 * precise::sin_over_x(precise::pi() / 2 * at);
  };
  const Fixed factor = evaluate({ratio, format.places - 2}, r.cut(format.places + 1));
  return format.rounded(times_distance(format, r, factor), -1);
}

}  // namespace

ExprPtr sin(const Float& x) {
  const Fixed turns = quarter_turns(x);
  return x.format.packed(is_not_finite(x), (turns.floor().bit(1) & !x.is_tiny()) ^ x.is_negative,
                         select(x.is_tiny(), x.size, size_of_sine(x.format, turns)));
}

ExprPtr cos(const Float& x) {
  const Fixed turns = quarter_turns(x) + Fixed{1};
  return x.format.packed(is_not_finite(x), turns.floor().bit(1) & !x.is_tiny(),
                         select(x.is_tiny(), x.format.one(), size_of_sine(x.format, turns)));
}

// From the tangent of at most an eighth of a turn, or its reciprocal.
ExprPtr tan(const Float& x) {
  const FloatFormat& format = x.format;
  const Fixed turns = quarter_turns(x);
  const Truth is_odd = turns.floor().bit(0), is_past_half = turns.at(1).word.bit(0);
  const Fixed r = flipped_if(is_past_half, turns.fraction()).modulo_power_of_two(-1);
  const auto ratio = [](Precise twice) {
    const Precise angle = precise::pi() / 4 * twice;
    return precise::pi() / 2 * precise::sin_over_x(angle) / precise::cos(angle);
  };
  const Fixed factor = evaluate({ratio, format.places - 2}, r.scaled(1).cut(format.places));
  const Scaled direct = normalised(times_distance(format, r, factor), 0, format.places);
  const Scaled inverse{quotient({1}, direct.significand, format.places), 0 - direct.exponent};
  const Word size = format.rounded(select(is_odd ^ is_past_half, inverse, direct), -2);
  return format.packed(is_not_finite(x), (is_odd & !x.is_tiny()) ^ x.is_negative,
                       select(x.is_tiny(), x.size, size));
}

}  // namespace kpnc::portable
