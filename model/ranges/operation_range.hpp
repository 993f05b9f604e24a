// The range of one operation, for analyses that keep the ranges of its operands themselves.
#pragma once

#include "model/ranges/value_range.hpp"

namespace kpnc {

// For a node that follows Op::Select in the enum. `a` and `b` are the ranges of its first and last operands,
// and `are_same` says that those are one value, as in x * x.
ValueRange range_of_operation(const Expr& node, const ValueRange& a, const ValueRange& b, bool are_same);

}  // namespace kpnc
