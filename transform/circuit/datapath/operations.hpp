// The hardware of each operation. It gives the bits of model/scalar/arithmetic.hpp, except that all NaNs are
// alike.
#pragma once

#include <span>

#include "model/scalar/expr.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// For Select and the operations after it. Throws UserError, at the node's line, for one without hardware.
Number build_operation(Numbers& numbers, const Expr& node, std::span<const Number> operands);

// a - m * floor(a / m) as a remainder of integers, if it is one.
std::optional<Number> exact_modulus(Numbers& numbers, const Type& type, const Number& dividend,
                                    const Number& divisor);

// As Numbers::pack, also for a number whose hardware rounds, although its values are known to fit.
Net stored_bits(Numbers& numbers, Number number, const Format& format, const Type& type);

}  // namespace kpnc
