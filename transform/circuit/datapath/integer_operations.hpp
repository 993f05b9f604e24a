// The hardware of the operations on integers and Bool.
#pragma once

#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// The result is wrapped or saturated to the type, as the operation says. A unary operation ignores `b`.
Net integer_operation(Numbers& numbers, Op op, const Type& type, Net a, Net b);

// The quotient as a whole number. `rounding` is Floor, Ceil, Round, Trunc or Rint.
Net rounded_quotient(ModuleBuilder& builder, Net dividend, Net divisor, Op rounding);
// As Op::DivSat, for a type with these limits.
Net saturated_quotient(ModuleBuilder& builder, Net dividend, Net divisor, const Range& limits);

}  // namespace kpnc
