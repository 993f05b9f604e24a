// The types of fixed-point numbers, and the ways to bring a number into one.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "model/scalar/type.hpp"

namespace kpnc::fixed {

constexpr int kLongestWord = 128;
// The limit on |fraction_length|. Within it, every number of every type is in the range of normal doubles.
constexpr int kLongestFraction = 880;

// A number is its stored integer times 2^-fraction_length, which may be negative or exceed the word length.
struct FixedType {
  auto operator<=>(const FixedType&) const = default;

  int integer_length() const { return word_length - fraction_length; }  // With the sign.
  bool is_within_limits() const;
  std::string name() const;  // "s16,13"
  // The types that hold the stored integer: the narrowest that fits, or past 64 bits a U64 for the low part
  // and a second word for the rest.
  std::vector<Type> part_types() const;

  bool is_signed = true;
  int word_length = 16;
  int fraction_length = 15;
};

enum class Rounding : uint8_t {
  Floor,
  Ceiling,
  Zero,
  Nearest,     // Ties go up.
  Round,       // Ties go away from zero.
  Convergent,  // Ties go to the even number.
};

enum class Overflow : uint8_t { Saturate, Wrap };

struct Quantiser {
  FixedType type;
  Rounding rounding = Rounding::Nearest;
  Overflow overflow = Overflow::Saturate;
};

}  // namespace kpnc::fixed
