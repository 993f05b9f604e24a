// The rules of value_range.hpp for operations whose result is a float.
#pragma once

#include "model/ranges/value_range.hpp"

namespace kpnc {

// For a unary operation, pass the operand's range as both a and b.
ValueRange float_range(const Expr& node, const ValueRange& a, const ValueRange& b);

// The range of a - m * floor(a / m). Nothing unless a / m is small enough that its rounding cannot reach the
// next whole number.
std::optional<ValueRange> modulus_range(const Type& type, const ValueRange& a, const ValueRange& m);

}  // namespace kpnc
