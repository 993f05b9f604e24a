#include "frontend/matlab/values/fi_class.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "frontend/matlab/values/scalar.hpp"

namespace kpnc::matlab {

using fixed::FixedType;

FixedType Fimath::Precision::applied_to(const FixedType& full) const {
  switch (mode) {
    case Mode::FullPrecision: return full;
    case Mode::KeepLsb: return {full.is_signed, word_length, full.fraction_length};
    case Mode::KeepMsb: return {full.is_signed, word_length, word_length - full.integer_length()};
    default: return {full.is_signed, word_length, fraction_length};
  }
}

Fimath FiClass::rules() const {
  if (may_lack_fimath) {
    refuse("class-varies",
           "the result depends on the fimath of a variable, which has one on some paths and none on others",
           "Give it the same fimath everywhere, with setfimath or by assigning it as x(:) = ...");
  }
  return fimath.value_or(Fimath());
}

FiClass FiClass::with(const FixedType& other) const {
  if (other.word_length > fixed::kLongestWord) {
    refuse("fi-word",
           fmt::format("this fi has a word of {} bits, and the limit is {}", other.word_length,
                       fixed::kLongestWord),
           "Shorten an operand with fi(x, s, w, f), or set the SumMode and ProductMode of its fimath.");
  }
  if (!other.is_within_limits()) {
    refuse(
        "fi-word",
        fmt::format("a fi cannot have a word of {} bits and a fraction of {}", other.word_length,
                    other.fraction_length),
        fmt::format("A word has at least 1 bit, and a fraction from -{0} to {0}.", fixed::kLongestFraction));
  }
  FiClass result = *this;
  result.type = other;
  return result;
}

std::string FiClass::description() const {
  if (role == Role::Fimath) return "a fimath";
  return fmt::format("{}({:d},{},{}){}", role == Role::Number ? "fi" : "numerictype", type.is_signed,
                     type.word_length, type.fraction_length, fimath ? " with a fimath" : "");
}

FiClass with_joint_fimath(const FiClass& a, const FiClass& b) {
  if (a.fimath && b.fimath && a.fimath != b.fimath) {
    refuse("fi-operands", "the operands have different fimaths, which is an error in MATLAB",
           "Remove one with removefimath, or replace it with setfimath.");
  }
  const FiClass& giver = a.fimath && (!b.fimath || !a.may_lack_fimath) ? a : b;
  return {a.type, giver.fimath, giver.may_lack_fimath};
}

std::optional<FiClass> common_class(const FiClass& a, const FiClass& b) {
  if (a == b) return a;
  const bool are_numbers = a.role == FiClass::Role::Number && b.role == FiClass::Role::Number;
  if (!are_numbers || a.type != b.type || (a.fimath && b.fimath && a.fimath != b.fimath)) return std::nullopt;
  return FiClass{a.type, a.fimath ? a.fimath : b.fimath, true};
}

FixedType sum_type(const FixedType& a, const FixedType& b, int64_t terms) {
  const bool is_signed = a.is_signed || b.is_signed;
  // MATLAB spends a bit on mixed signs even where the signed operand is the larger.
  const int whole_bits = std::max(a.integer_length(), b.integer_length()) + (a.is_signed != b.is_signed);
  const int fraction = std::max(a.fraction_length, b.fraction_length);
  const auto carries =
      static_cast<int>(std::bit_width(static_cast<uint64_t>(std::max<int64_t>(terms, 1) - 1)));
  return {is_signed, whole_bits + carries + fraction, fraction};
}

FixedType product_type(const FixedType& a, const FixedType& b) {
  return {a.is_signed || b.is_signed, a.word_length + b.word_length, a.fraction_length + b.fraction_length};
}

FixedType as_fixed_type(const Type& type) { return {type.is_signed(), type.bits(), 0}; }

}  // namespace kpnc::matlab
