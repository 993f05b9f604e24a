// y(mask) = 2 * x(mask), lowered as a choice for each element of y. That is static, although the size of
// x(mask) by itself depends on data.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// Returns false, and emits nothing, unless the assignment has that pattern.
bool assign_under_mask(CallFrame& frame, const Node& target, const Node& value);

}  // namespace kpnc::matlab
