// Fixed-point arithmetic for the portable functions. Unwanted low bits are truncated, which rounds down.
#pragma once

#include "model/fixed/word.hpp"
#include "transform/portable/precise.hpp"

namespace kpnc::portable {

using fixed::Truth;
using fixed::Word;

// word / 2^places
struct Fixed {
  static Fixed of(Precise constant, int places) { return {constant.rounded(places), places}; }

  int whole_bits() const { return word.bits() - places; }
  // `at` gives exactly so many binary places, and `cut` at most so many.
  Fixed at(int wanted) const;
  Fixed cut(int wanted) const { return wanted < places ? at(wanted) : *this; }
  // Times 2^power, which costs nothing.
  Fixed scaled(int power) const { return {word, places - power}; }
  Word floor() const { return at(0).word; }
  Fixed modulo_power_of_two(int power) const { return {word.low_bits(places + power), places}; }
  Fixed fraction() const { return modulo_power_of_two(0); }

  Word word;
  int places = 0;
};

Fixed operator+(const Fixed& a, const Fixed& b);
Fixed operator-(const Fixed& a, const Fixed& b);
Fixed select(const Truth& condition, const Fixed& a, const Fixed& b);

// The ones' complement if the condition holds: -a minus one unit in the last place. Unlike -a, that needs no
// adder.
Fixed flipped_if(const Truth& condition, const Fixed& a);

// These three give so many places, and are right to a few units in the last. `product` drops the bits of the
// factors that cannot affect those places.
Fixed product(const Fixed& a, const Fixed& b, int places);
// For 0 <= a < 2 and 1 <= b < 2, and at most 59 places.
Fixed quotient(const Fixed& a, const Fixed& b, int places);
// For a >= 1, and at most 59 places.
Fixed square_root(const Fixed& a, int places);

// significand * 2^exponent, which is not negative.
struct Scaled {
  // The value with so many places. The exponent must be at most `highest`.
  Fixed fixed(int places, int highest = 0) const;

  Fixed significand;
  Word exponent;
};

Scaled select(const Truth& condition, const Scaled& a, const Scaled& b);

// Shifts the significand into [1, 2), and cuts it to so many places. The given significand must be at least
// 2^lowest, or zero, which stays zero.
Scaled normalised(const Scaled& a, int lowest, int places);

}  // namespace kpnc::portable
