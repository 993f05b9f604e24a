// The hardware of each operation. It gives the bits of model/scalar/arithmetic.hpp, except that all NaNs are
// alike.
#pragma once

#include <span>

#include "model/scalar/expr.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// For Op::Select and the operations that follow it in the enumeration. Throws UserError, at the node's line,
// for one without hardware.
Number build_operation(Numbers& numbers, const Expr& node, std::span<const Number> operands);

// Builds a - m * floor(a / m) with an integer divider. Nothing unless both are exact and m is positive.
std::optional<Number> exact_modulus(Numbers& numbers, const Type& type, const Number& dividend,
                                    const Number& divisor);

// As Numbers::pack, but also converts an IEEE number to an exact format, where range analysis has shown that
// its values fit.
Net stored_bits(Numbers& numbers, Number number, const Format& format, const Type& type);

}  // namespace kpnc
