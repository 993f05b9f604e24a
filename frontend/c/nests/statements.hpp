// Statements and jumps of a static kernel.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

void lower_statement(NestWalk& walk, const Node& statement);

// For an expression whose value is not wanted. Its assignments stay pending.
void lower_effects(NestWalk& walk, const Node& node);

}  // namespace kpnc::c_source
