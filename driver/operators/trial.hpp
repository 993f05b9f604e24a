// An implementation of a custom operator under test, whatever its language. Values go to it and come back as
// hexadecimal words, one a line.
#pragma once

#include <string>
#include <vector>

#include "driver/operators/samples.hpp"
#include "model/scalar/custom_operator.hpp"

namespace kpnc::operator_test {

// The bits of an argument or a result: as C stores the type, or with `is_whole` as an integer of that width.
struct Encoding {
  Type type;
  int bits;
  bool is_whole;

  uint64_t word_of(const Value& value) const;
  Value value_of(uint64_t word) const;
  // All NaNs are equal. With `is_whole`, so are -0 and 0.
  bool is_same(const Value& a, const Value& b) const;
};

struct Trial {
  const CustomOperator& custom;
  const Implementation& implementation;
  std::string title;                // "the C function mac"
  std::vector<Encoding> encodings;  // Of the arguments, then of the results.
  std::vector<Values> calls;

  std::string argument_words() const;
  // Calls `fail` unless the words are the definition's results.
  void compare(const std::string& result_words, const std::string& way_out) const;
  // Throws WrongOperator.
  [[noreturn]] void fail(const std::string& cause, const std::string& way_out) const;
};

// The arguments, then the results.
std::vector<Variable> ports_of(const CustomOperator& custom);

}  // namespace kpnc::operator_test
