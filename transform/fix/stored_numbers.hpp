// Between the real values of data and the integers that a converted kernel takes and gives.
#pragma once

#include "model/program/array_data.hpp"
#include "transform/fix/convert.hpp"

namespace kpnc::fix {

struct StoredNumber {
  Value integer;
  // A number below the end of the type's range does not count, even if rounding takes it there.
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

// The elements of the integer type that holds the word. Adds to `overflows`.
std::vector<std::byte> stored_elements(std::span<const double> numbers, const fixed::Quantiser& quantiser,
                                       int64_t& overflows);

// From the inputs of the survey's original.
RunData stored_inputs(const Survey& survey, const Types& types, RunData inputs);

}  // namespace kpnc::fix
