// The hardware of each operation. It gives the bits of model/arithmetic.hpp, except that all NaNs are alike.
#pragma once

#include <span>

#include "model/expr.hpp"
#include "transform/circuit/number.hpp"

namespace kpnc {

// For Select and the operations after it. Throws UserError, at the node's line, for one without hardware.
Number build_operation(Numbers& numbers, const Expr& node, std::span<const Number> operands);

// Its part for integers and Bool. An operation with one operand ignores `b`.
Net integer_operation(Numbers& numbers, Op op, const Type& type, Net a, Net b);

// The quotient as a whole number. `rounding` is Floor, Ceil, Round, Trunc or Rint.
Net rounded_quotient(ModuleBuilder& builder, Net dividend, Net divisor, Op rounding);
// As Op::DivSat, for a type with these limits.
Net saturated_quotient(ModuleBuilder& builder, Net dividend, Net divisor, const Range& limits);

}  // namespace kpnc
