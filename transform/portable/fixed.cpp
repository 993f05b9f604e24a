#include "transform/portable/fixed.hpp"

#include <algorithm>
#include <bit>

namespace kpnc::portable {
namespace {

// The most bits of both factors together, and of a dividend, so that an I64 holds the result.
constexpr int kMostBits = 62;

}  // namespace

Fixed Fixed::at(int wanted) const {
  return {wanted < places ? word >> (places - wanted) : word << (wanted - places), wanted};
}

Fixed operator+(const Fixed& a, const Fixed& b) {
  const int places = std::max(a.places, b.places);
  return {a.at(places).word + b.at(places).word, places};
}

Fixed operator-(const Fixed& a, const Fixed& b) {
  const int places = std::max(a.places, b.places);
  return {a.at(places).word - b.at(places).word, places};
}

Fixed select(const Truth& condition, const Fixed& a, const Fixed& b) {
  const int places = std::max(a.places, b.places);
  return {select(condition, a.at(places).word, b.at(places).word), places};
}

Fixed flipped_if(const Truth& condition, const Fixed& a) {
  return {select(condition, ~a.word, a.word), a.places};
}

Fixed product(const Fixed& a, const Fixed& b, int places) {
  if (a.whole_bits() + b.whole_bits() < -places) return {0, places};
  const Fixed x = a.cut(places + b.whole_bits() + 1), y = b.cut(places + a.whole_bits() + 1);
  if (x.word.bits() + y.word.bits() <= kMostBits)
    return Fixed{x.word * y.word, x.places + y.places}.cut(places);
  const bool splits_first = x.word.bits() >= y.word.bits();
  const Fixed &longer = splits_first ? x : y, &shorter = splits_first ? y : x;
  const int low_bits = longer.word.bits() - std::max(kMostBits / 2, kMostBits - shorter.word.bits());
  const Fixed high = longer.at(longer.places - low_bits), low{longer.word.low_bits(low_bits), longer.places};
  return (product(high, shorter, places + 1) + product(low, shorter, places + 1)).cut(places);
}

Fixed quotient(const Fixed& a, const Fixed& b, int places) {
  // Writing the leading one as a constant lets range analysis see how few bits the quotient has.
  const Fixed divisor = Fixed{1} + b.fraction();
  if (a.whole_bits() + divisor.places + places <= kMostBits)
    return {a.at(divisor.places + places).word / divisor.word, places};
  // Long division in two steps of 30 bits. Each divides by the divisor's upper half, which is rounded up so
  // that no remainder is negative.
  constexpr int kHalf = 30;
  const Word upper = divisor.at(kHalf).word + 1, dividend = a.at(2 * kHalf).word;
  const Fixed excess{(~divisor.word).low_bits(divisor.places - kHalf) + 1, divisor.places};
  const Fixed first{dividend / upper, kHalf};
  const Fixed rest = Fixed{dividend % upper, 2 * kHalf} + product(first, excess, places + 1);
  return first + Fixed{rest.at(places + kHalf).word / upper, places};
}

// Half of the bits come one at a time, and the others from a step of Newton's method.
Fixed square_root(const Fixed& a, int places) {
  const int half = places / 2;
  const Word square = a.at(2 * half).word;
  Word root = 0, rest = 0;
  for (int place = (square.bits() - 1) / 2; place >= 0; --place) {
    const Word partial = (rest << 2) + (square >> (2 * place)).low_bits(2);
    const Word difference = partial - ((root << 2) + 1);
    const Truth fits = difference >= 0;
    root = (root << 1) + Word::of(fits.expr);
    rest = select(fits, difference, partial).low_bits(root.bits() + 1);
  }
  const Word step = (rest << (places - half - 1)) / max(root, WideInt{1} << half);
  return Fixed{root, half} + Fixed{step, places};
}

Fixed Scaled::fixed(int places, int highest) const {
  const Fixed largest = significand.scaled(highest).at(places);
  const Word count = highest - exponent;
  return {largest.word >> count.low_bits(Word(count.most()).bits()), places};
}

Scaled select(const Truth& condition, const Scaled& a, const Scaled& b) {
  return {select(condition, a.significand, b.significand), select(condition, a.exponent, b.exponent)};
}

Scaled normalised(const Scaled& a, int lowest, int places) {
  const int highest = a.significand.whole_bits() - 1;
  Fixed rest = a.significand.scaled(-highest).modulo_power_of_two(1);
  Word zeros = 0;
  const auto most_zeros = static_cast<unsigned>(std::clamp(highest - lowest, 0, rest.places));
  for (auto step = static_cast<int>(std::bit_floor(most_zeros)); step > 0; step /= 2) {
    rest = rest.cut(places + 2 * step - 1);
    const Truth moves = rest.at(step - 1).word == 0;
    rest.word = select(moves, rest.modulo_power_of_two(1 - step).word << step, rest.word);
    zeros = (zeros << 1) + Word::of(moves.expr);
  }
  return {rest.cut(places), a.exponent + highest - zeros};
}

}  // namespace kpnc::portable
