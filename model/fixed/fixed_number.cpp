#include "model/fixed/fixed_number.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace kpnc::fixed {
namespace {

constexpr int kPartBits = 64;

// The stored integers of both numbers, shifted to the longer fraction length.
struct Aligned {
  Aligned(const FixedNumber& a, const FixedNumber& b)
      : places(std::max(a.fraction_length, b.fraction_length)),
        left(a.integer << (places - a.fraction_length)),
        right(b.integer << (places - b.fraction_length)) {}

  int places;
  LongWord left, right;
};

LongWord highest(const FixedType& type) {
  return LongWord::power_of_two(type.word_length - type.is_signed) - 1;
}
LongWord lowest(const FixedType& type) { return type.is_signed ? -highest(type) - 1 : 0; }

LongWord part_of(const ExprPtr& part, int bits) {
  if (bits == kPartBits) return LongWord::of(part);
  const bool is_signed = part->type.is_signed();
  const int64_t most = INT64_MAX >> (kPartBits - 1 - (bits - is_signed));
  return Word::within(part, is_signed ? ~most : 0, most);
}

LongWord one_if(const Truth& truth) { return Word::of(truth.expr); }

LongWord rounded_shift(const LongWord& a, int count, Rounding rounding) {
  // A longer shift rounds the same way, since the magnitude is then below a quarter.
  count = std::min(count, a.bits() + 3);
  const LongWord half = LongWord::power_of_two(count - 1), nearly_one = LongWord::power_of_two(count) - 1;
  switch (rounding) {
    case Rounding::Floor: return a >> count;
    case Rounding::Ceiling: return (a + nearly_one) >> count;
    case Rounding::Zero: return (a + select(a.is_negative(), nearly_one, 0)) >> count;
    case Rounding::Nearest: return ((a >> (count - 1)) + 1) >> 1;
    case Rounding::Round: return (a + select(a.is_negative(), half - 1, half)) >> count;
    default: return (a + select((a >> count).low_bits(1).is_zero(), half - 1, half)) >> count;
  }
}

}  // namespace

FixedNumber FixedNumber::stored(const FixedType& type, std::span<const ExprPtr> parts) {
  ensure(type.is_within_limits() && parts.size() == type.part_types().size(),
         "a stored integer has its parts");
  if (parts.size() == 1) return {part_of(parts[0], type.word_length), type.fraction_length};
  const LongWord upper = part_of(parts[1], type.word_length - kPartBits) << kPartBits;
  return {bitwise(Op::Or, upper, LongWord::of(parts[0])), type.fraction_length};
}

FixedNumber FixedNumber::constant(double number) {
  ensure(std::isfinite(number), "a fixed-point constant is finite");
  if (number == 0) return {0, 0};
  constexpr int kDigits = std::numeric_limits<double>::digits;
  int exponent = 0;
  const auto digits = static_cast<int64_t>(std::ldexp(std::frexp(number, &exponent), kDigits));
  const int zeros = std::countr_zero(static_cast<uint64_t>(digits));
  return {digits >> zeros, kDigits - exponent - zeros};
}

std::vector<ExprPtr> FixedNumber::parts(const FixedType& type) const {
  ensure(fraction_length == type.fraction_length, "only a quantised number is stored");
  std::vector<ExprPtr> all;
  for (const Type& part : type.part_types())
    all.push_back((all.empty() ? integer : integer >> kPartBits).expr(part));
  return all;
}

FixedNumber operator+(const FixedNumber& a, const FixedNumber& b) {
  const Aligned both(a, b);
  return {both.left + both.right, both.places};
}

FixedNumber operator-(const FixedNumber& a, const FixedNumber& b) {
  const Aligned both(a, b);
  return {both.left - both.right, both.places};
}

FixedNumber operator*(const FixedNumber& a, const FixedNumber& b) {
  return {a.integer * b.integer, a.fraction_length + b.fraction_length};
}

FixedNumber operator-(const FixedNumber& a) { return {-a.integer, a.fraction_length}; }

FixedNumber magnitude(const FixedNumber& a) { return {magnitude(a.integer), a.fraction_length}; }

FixedNumber extreme(Op which, const FixedNumber& a, const FixedNumber& b) {
  const Aligned both(a, b);
  return {which == Op::Min ? min(both.left, both.right) : max(both.left, both.right), both.places};
}

ExprPtr compare(Op comparison, const FixedNumber& a, const FixedNumber& b) {
  const Aligned both(a, b);
  switch (comparison) {
    case Op::Eq: return (both.left == both.right).expr;
    case Op::Ne: return (!(both.left == both.right)).expr;
    case Op::Lt: return (both.left < both.right).expr;
    case Op::Le: return (!(both.right < both.left)).expr;
    case Op::Gt: return (both.right < both.left).expr;
    default: return (!(both.left < both.right)).expr;
  }
}

FixedNumber select(const ExprPtr& condition, const FixedNumber& a, const FixedNumber& b) {
  const Aligned both(a, b);
  return {select(Truth{condition}, both.left, both.right), both.places};
}

FixedNumber rounded(const FixedNumber& a, int fraction_length, Rounding rounding) {
  const int dropped = a.fraction_length - fraction_length;
  return {dropped <= 0 ? a.integer << -dropped : rounded_shift(a.integer, dropped, rounding),
          fraction_length};
}

FixedNumber reinterpreted(const LongWord& bits, const FixedType& type) {
  return {type.is_signed ? bits.signed_low_bits(type.word_length) : bits.low_bits(type.word_length),
          type.fraction_length};
}

Quantised quantise(const FixedNumber& a, const Quantiser& quantiser) {
  const FixedType& type = quantiser.type;
  ensure(type.is_within_limits(), "a fixed-point type is within the limits");
  // Limits the shift to the left. Past the word length, a longer one wraps or saturates in the same way.
  const int places = std::min(type.fraction_length, a.fraction_length + type.word_length + 1);
  const LongWord exact = rounded(a, places, quantiser.rounding).integer;
  const LongWord least = lowest(type), most = highest(type);
  const Truth is_below = exact < least, is_above = most < exact;
  LongWord kept = exact;
  if (quantiser.overflow == Overflow::Saturate)
    kept =
        exact.word() ? min(max(exact, least), most) : select(is_below, least, select(is_above, most, exact));
  return {reinterpreted(kept, type), (is_below | is_above).expr};
}

Quantised divide(const FixedNumber& a, const FixedNumber& b, const Quantiser& quantiser) {
  const FixedType& type = quantiser.type;
  // The quotient gets a guard bit, and below that a sticky bit for a remainder, so that every rounding mode
  // is exact.
  const int shift = type.fraction_length + 1 - a.fraction_length + b.fraction_length;
  const LongWord size = magnitude(a.integer);
  const int dropped = std::clamp(-shift, 0, size.bits());
  const LongDivision division =
      divided((size >> dropped) << std::max(shift, 0), max(magnitude(b.integer), 1));
  const LongWord marked =
      (division.quotient << 1) + one_if(!(division.remainder.is_zero() & size.low_bits(dropped).is_zero()));
  const Truth is_negative = a.integer.is_negative() ^ b.integer.is_negative();
  const Quantised quotient =
      quantise({select(is_negative, -marked, marked), type.fraction_length + 2}, quantiser);
  const LongWord limit =
      select(a.integer.is_zero(), LongWord(0), select(a.integer.is_negative(), lowest(type), highest(type)));
  const Truth is_over_zero = b.integer.is_zero();
  return {{select(is_over_zero, limit, quotient.number.integer), type.fraction_length},
          (is_over_zero | Truth{quotient.overflowed}).expr};
}

}  // namespace kpnc::fixed
