// Between floats and fixed-point numbers.
#pragma once

#include "model/fixed/fixed_number.hpp"

namespace kpnc::fixed {

// Quantises the float's exact value. NaN gives 0. An infinity saturates, or under Wrap gives 0. Both count as
// overflows.
Quantised from_float(const ExprPtr& number, const Quantiser& quantiser);

// The nearest float. For a single, a number of more than 63 bits or with a fraction length beyond 60 is
// rounded to a double first.
ExprPtr to_float(const FixedNumber& number, const Type& type);

}  // namespace kpnc::fixed
