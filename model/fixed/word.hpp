// Builds expression graphs on integers with C++ operators: `a + b` makes a node. Each Word knows its range,
// so nothing overflows.
#pragma once

#include <span>

#include "model/scalar/expr.hpp"
#include "model/support/wide_int.hpp"

namespace kpnc::fixed {

struct Truth {
  ExprPtr expr;  // A Bool.
};

Truth operator!(const Truth& a);
Truth operator&(const Truth& a, const Truth& b);
Truth operator|(const Truth& a, const Truth& b);
Truth operator^(const Truth& a, const Truth& b);

// An integer of up to 125 bits and a sign. It is one I64 node if its range fits that, and otherwise two. The
// range comes from interval arithmetic, so the hardware builder finds the same width in the graph.
class Word {
 public:
  Word(WideInt number);
  // The value of an integer or a Bool. A U64 wraps.
  static Word of(const ExprPtr& integer);
  // The same, for a value that the caller knows to lie in this range.
  static Word within(const ExprPtr& integer, int64_t least, int64_t most);

  WideInt least() const { return range_.least; }
  WideInt most() const { return range_.most; }
  int bits() const;  // Without the sign.
  // An I64: the value modulo 2^64.
  ExprPtr expr() const;

  Word low_bits(int count) const;
  // The low bits, read as a signed number. The word and the result must each fit one I64.
  Word signed_low_bits(int count) const;
  Truth bit(int place) const;

  friend Word operator+(const Word& a, const Word& b);
  friend Word operator-(const Word& a, const Word& b);
  friend Word operator~(const Word& a);
  friend Word operator<<(const Word& a, int count);
  friend Word operator>>(const Word& a, int count);
  friend Truth operator<(const Word& a, const Word& b);
  friend Word select(const Truth& condition, const Word& a, const Word& b);

  // In these, operands and results fit one I64.
  friend Word operator*(const Word& a, const Word& b);
  friend Truth operator==(const Word& a, const Word& b);
  friend Word min(const Word& a, const Word& b);
  friend Word max(const Word& a, const Word& b);
  // Op::And, Op::Or or Op::Xor.
  friend Word bitwise(Op op, const Word& a, const Word& b);
  // In these too, and no operand is negative.
  friend Word operator/(const Word& a, const Word& b);
  friend Word operator%(const Word& a, const Word& b);
  friend Word operator&(const Word& a, const Word& b);
  friend Word operator<<(const Word& a, const Word& count);
  // The count is not negative, and may exceed the width.
  friend Word operator>>(const Word& a, const Word& count);

 private:
  struct Interval {
    bool is_wide() const;

    WideInt least, most;
  };

  Word(const Interval& range, ExprPtr low, ExprPtr high = nullptr);
  // For an I64 that lies in the range, although interval arithmetic would not show it. Masks or sign-extends
  // it, so that hardware sees the width.
  static Word narrowed(const Interval& range, const ExprPtr& integer);
  static Word sum(Op op, const Interval& range, const Word& a, const Word& b);
  static Word simple(Op op, const Interval& range, const Word& a, const Word& b);

  // The value is upper() * 2^62 + lower(), and lower() has 62 bits.
  ExprPtr upper() const;
  ExprPtr lower() const;

  Interval range_;
  ExprPtr low_, high_;  // Unless the range is wide, low_ is the value.
};

inline Truth operator>(const Word& a, const Word& b) { return b < a; }
inline Truth operator>=(const Word& a, const Word& b) { return !(a < b); }
inline Truth operator<=(const Word& a, const Word& b) { return !(b < a); }

// entries[index], as a balanced tree of selections, which hardware turns into a ROM. An index outside the
// list gives the nearest entry.
Word look_up(std::span<const WideInt> entries, const Word& index);

}  // namespace kpnc::fixed
