// The rules of value_range.hpp for operations whose result is a float.
#pragma once

#include "model/ranges/value_range.hpp"

namespace kpnc {

// With one operand, b is a too.
ValueRange float_range(const Expr& node, const ValueRange& a, const ValueRange& b);

// Of a - m * floor(a / m), where the quotient is too small for rounding to take it to the next whole number.
std::optional<ValueRange> modulus_range(const Type& type, const ValueRange& a, const ValueRange& m);

}  // namespace kpnc
