// Fixed-point arithmetic as operations on integers. Every front end and pass lowers it here.
#pragma once

#include <span>

#include "model/fixed/fixed_type.hpp"
#include "model/fixed/long_word.hpp"

namespace kpnc::fixed {

// The value integer * 2^-fraction_length, where `integer` is an expression graph. Arithmetic is at full
// precision: results grow as far as need be.
struct FixedNumber {
  // From expressions of FixedType::part_types, which are known to hold a stored integer of the type.
  static FixedNumber stored(const FixedType& type, std::span<const ExprPtr> parts);
  // From an integer or a Bool.
  static FixedNumber whole(const ExprPtr& integer) { return {LongWord::of(integer), 0}; }
  // The number is finite.
  static FixedNumber constant(double number);

  // The reverse of `stored`, for a number that has been quantised to the type.
  std::vector<ExprPtr> parts(const FixedType& type) const;
  // Times 2^exponent, which costs nothing.
  FixedNumber scaled(int exponent) const { return {integer, fraction_length - exponent}; }

  LongWord integer;
  int fraction_length;
};

FixedNumber operator+(const FixedNumber& a, const FixedNumber& b);
FixedNumber operator-(const FixedNumber& a, const FixedNumber& b);
FixedNumber operator*(const FixedNumber& a, const FixedNumber& b);
FixedNumber operator-(const FixedNumber& a);
FixedNumber magnitude(const FixedNumber& a);
// Op::Min or Op::Max.
FixedNumber extreme(Op which, const FixedNumber& a, const FixedNumber& b);
// Conditions are Bools.
ExprPtr compare(Op comparison, const FixedNumber& a, const FixedNumber& b);
FixedNumber select(const ExprPtr& condition, const FixedNumber& a, const FixedNumber& b);

// Rounds to that fraction length. The word grows as needed, so nothing overflows.
FixedNumber rounded(const FixedNumber& a, int fraction_length, Rounding rounding);
// The low bits of an integer, as the stored integer of the type.
FixedNumber reinterpreted(const LongWord& bits, const FixedType& type);

struct Quantised {
  FixedNumber number;
  // A Bool: whether the rounded value lay outside the type. It costs nothing unless used.
  ExprPtr overflowed;
};

Quantised quantise(const FixedNumber& a, const Quantiser& quantiser);
// The exact quotient, quantised. x / 0 is the limit with x's sign and 0 / 0 is 0; both count as overflows.
Quantised divide(const FixedNumber& a, const FixedNumber& b, const Quantiser& quantiser);

}  // namespace kpnc::fixed
