// Exact integers of any length in expression graphs.
#pragma once

#include <optional>
#include <vector>

#include "model/fixed/word.hpp"

namespace kpnc::fixed {

// A single Word while its range fits an I64, so that short numbers cost one operation. Otherwise a list of
// 28-bit digits, the lowest first, of which only the top one is signed.
class LongWord {
 public:
  LongWord(int64_t number) : top_(number) {}
  LongWord(const Word& word);
  // The value of an integer or a Bool.
  static LongWord of(const ExprPtr& integer);
  static LongWord power_of_two(int exponent) { return LongWord(1) << exponent; }

  int bits() const;  // Without the sign.
  bool may_be_negative() const { return top_.least() < 0; }
  // The value as one Word, if it fits an I64.
  std::optional<Word> word() const { return lower_.empty() ? std::optional(top_) : std::nullopt; }
  // The value, wrapped into an integer type.
  ExprPtr expr(const Type& type) const;

  Truth is_negative() const { return top_ < 0; }
  Truth is_zero() const;
  LongWord low_bits(int count) const;
  // The low bits, read as a signed number.
  LongWord signed_low_bits(int count) const;

  friend LongWord operator+(const LongWord& a, const LongWord& b);
  friend LongWord operator-(const LongWord& a, const LongWord& b);
  friend LongWord operator*(const LongWord& a, const LongWord& b);
  friend LongWord operator<<(const LongWord& a, int count);
  friend LongWord operator>>(const LongWord& a, int count);
  friend Truth operator<(const LongWord& a, const LongWord& b);
  friend Truth operator==(const LongWord& a, const LongWord& b);
  friend LongWord select(const Truth& condition, const LongWord& a, const LongWord& b);
  // Op::And, Op::Or or Op::Xor.
  friend LongWord bitwise(Op op, const LongWord& a, const LongWord& b);

 private:
  using Digits = std::vector<Word>;

  // From digits that are in range.
  static LongWord joined(Digits digits);
  // From digits that may be too large or negative: propagates the carries.
  static LongWord carried(const Digits& columns);
  // `combine` of each pair of digits.
  template <typename Combine>
  static Digits paired(const LongWord& a, const LongWord& b, const Combine& combine);
  // At least so many digits. The top one is split too, until it is no wider than the others.
  Digits digits(size_t least_count = 1) const;

  Digits lower_;
  Word top_;
};

inline LongWord operator-(const LongWord& a) { return LongWord(0) - a; }
LongWord magnitude(const LongWord& a);
LongWord min(const LongWord& a, const LongWord& b);
LongWord max(const LongWord& a, const LongWord& b);

// By a count that is not negative. The work of a shift to the left grows with the largest count.
LongWord shifted_left(const LongWord& a, const Word& count);
LongWord shifted_right(const LongWord& a, const Word& count);

struct LongDivision {
  LongWord quotient;
  LongWord remainder;
};

// The dividend is not negative, and the divisor is positive.
LongDivision divided(const LongWord& dividend, const LongWord& divisor);

}  // namespace kpnc::fixed
