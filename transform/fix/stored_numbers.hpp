// Converts data between real values and stored integers, as the generated code would.
#pragma once

#include "model/program/array_data.hpp"
#include "transform/fix/convert.hpp"

namespace kpnc::fix {

struct StoredNumber {
  Value integer;
  // A number within the type's range that only rounds up past its largest value, as 0.9999 in s8,7, does not
  // count if it saturates.
  bool has_overflowed;
};

// As fixed::from_float, for a word of up to 64 bits.
StoredNumber stored_number(double number, const fixed::Quantiser& quantiser);

// Whether the float type holds every number of the fixed-point type exactly.
bool float_holds(const Type& float_type, const fixed::FixedType& type);

// The elements of an array of any numeric type, times 2^-fraction_length.
std::vector<double> numbers_in(const Type& type, std::span<const std::byte> elements,
                               int fraction_length = 0);
std::vector<std::byte> float_elements(const Type& float_type, std::span<const double> numbers);

// The numbers as stored integers, in the integer type that holds the word. Adds to `overflows`.
std::vector<std::byte> stored_elements(std::span<const double> numbers, const fixed::Quantiser& quantiser,
                                       int64_t& overflows);

// Converts the inputs of the original kernel to those of the converted one.
RunData stored_inputs(const Survey& survey, const Types& types, RunData inputs);

}  // namespace kpnc::fix
