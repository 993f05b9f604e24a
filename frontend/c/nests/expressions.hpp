// Arithmetic expressions and conditions of a static kernel. Their assignments join the pending statement.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

Number lower_value(NestWalk& walk, const Node& node);

// For any expression that stands as a test, a pointer too.
Condition lower_condition(NestWalk& walk, const Node& node);

}  // namespace kpnc::c_source
