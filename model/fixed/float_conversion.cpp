#include "model/fixed/float_conversion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/ranges/value_range.hpp"

namespace kpnc::fixed {
namespace {

constexpr int kDoubleDigits = std::numeric_limits<double>::digits;
// Up to this |fraction_length|, any I64 times 2^-fraction_length is in the range of normal singles.
constexpr int kLongestSingleFraction = 60;

ExprPtr scaled(const ExprPtr& number, int exponent) {
  return exponent == 0 ? number
                       : make_op(Op::Mul, {number, make_number(number->type, std::ldexp(1, exponent))});
}

// The exact value, if range analysis shows that the float is an I64 over a power of two, as one converted
// from an integer is.
std::optional<FixedNumber> without_rounding(const ExprPtr& number) {
  const ValueRange range = GraphRanges().of(number);
  if (range.may_be_nan || range.places > kLongestSingleFraction ||
      std::ldexp(range.magnitude(), range.places) > 0x1p62L) {
    return std::nullopt;
  }
  const auto bound = [&](ValueRange::Bound end) {
    return static_cast<int64_t>(std::ldexp(end, range.places));
  };
  const ExprPtr integer = make_conversion(Op::Convert, Kind::I64, scaled(number, range.places));
  return FixedNumber{Word::within(integer, bound(range.low), bound(range.high)), range.places};
}

// Converts from the sign, exponent and fraction bits, so that hardware needs only a shifter, and no
// floating-point operator.
Quantised from_fields(const ExprPtr& number, const Quantiser& quantiser) {
  const FixedType& type = quantiser.type;
  const int width = number->type.bits();
  const int fraction_bits = (width == 32 ? std::numeric_limits<float>::digits : kDoubleDigits) - 1;
  const int exponent_bits = width - 1 - fraction_bits, top_exponent = (1 << exponent_bits) - 1;
  const Word bits = Word::of(make_conversion(Op::Reinterpret, Type::integer(width, false), number));
  const Word exponent = (bits >> fraction_bits).low_bits(exponent_bits),
             fraction = bits.low_bits(fraction_bits);
  const Truth is_special = exponent == top_exponent, is_nan = is_special & !(fraction == 0);
  const Word digits = (Word::of((!(exponent == 0)).expr) << fraction_bits) + fraction;
  // In units of half the type's last place, the magnitude is digits * 2^shift.
  const Word shift = max(exponent, 1) + (type.fraction_length + 1 - top_exponent / 2 - fraction_bits);
  const int kept = type.word_length + 1;
  const Word down = min(max(0 - shift, 0), fraction_bits + 1), up = min(max(shift, 0), kept);
  const Word halves = digits >> down;
  const Truth is_inexact = !(bitwise(Op::And, digits, (Word(1) << down) - 1) == 0);
  const Truth is_huge = is_special | (shift >= kept - fraction_bits);
  // With saturation, the bits of a huge number do not matter, so the shifter can be shorter.
  const bool wraps = quantiser.overflow == Overflow::Wrap;
  const Word needed = wraps ? select(is_special, kept, up) : min(up, std::max(kept - fraction_bits, 0));
  const LongWord low =
      shifted_left(halves.low_bits(std::min(kept, fraction_bits + 1)), needed).low_bits(kept);
  const LongWord marked =
      (LongWord::of(is_huge.expr) << (kept + 1)) + (low << 1) + LongWord::of((is_inexact & !is_special).expr);
  const Truth is_negative = bits.bit(width - 1);
  const Quantised result =
      quantise({select(is_nan, LongWord(0), select(is_negative, -marked, marked)), type.fraction_length + 2},
               quantiser);
  return {result.number, (is_nan | Truth{result.overflowed}).expr};
}

// Up to 105 bits, the two halves are exact doubles, so their sum is rounded only once.
ExprPtr nearest_double(const LongWord& integer) {
  if (integer.word()) return make_conversion(Op::Convert, Kind::F64, integer.word()->expr());
  constexpr int kMostBits = 2 * kDoubleDigits - 1, kDropped = kMostBits - kDoubleDigits - 2;
  if (integer.bits() <= kMostBits) {
    return make_op(Op::Add, {scaled(nearest_double(integer >> kDoubleDigits), kDoubleDigits),
                             nearest_double(integer.low_bits(kDoubleDigits))});
  }
  // For a longer number, the lowest bits collapse into a sticky bit.
  const LongWord lower = integer.signed_low_bits(kMostBits + 1);
  const LongWord upper =
      bitwise(Op::Or, integer >> kDropped, LongWord::of((!integer.low_bits(kDropped).is_zero()).expr));
  return make_op(Op::Select,
                 {(lower == integer).expr, nearest_double(lower), scaled(nearest_double(upper), kDropped)});
}

}  // namespace

Quantised from_float(const ExprPtr& number, const Quantiser& quantiser) {
  ensure(number->type.is_float() && quantiser.type.is_within_limits(),
         "a float is quantised to a valid type");
  if (number->op == Op::Constant && std::isfinite(number->value.as_float()))
    return quantise(FixedNumber::constant(number->value.as_float()), quantiser);
  if (const std::optional<FixedNumber> exact = without_rounding(number)) return quantise(*exact, quantiser);
  // from_fields is exact for a subnormal single only if that lies far below the type's last place. Otherwise
  // it goes through a double.
  const bool sees_subnormals = quantiser.type.fraction_length > kLongestSingleFraction;
  return from_fields(sees_subnormals ? make_conversion(Op::Convert, Kind::F64, number) : number, quantiser);
}

ExprPtr to_float(const FixedNumber& number, const Type& type) {
  const std::optional<Word> word = number.integer.word();
  if (word && std::abs(number.fraction_length) <= kLongestSingleFraction)
    return scaled(make_conversion(Op::Convert, type, word->expr()), -number.fraction_length);
  return make_conversion(Op::Convert, type, scaled(nearest_double(number.integer), -number.fraction_length));
}

}  // namespace kpnc::fixed
