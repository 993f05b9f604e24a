// Statements and jumps, as regions. Each jump becomes a Leave of a labelled block or loop.
#pragma once

#include "frontend/c/regions/region_walk.hpp"

namespace kpnc::c_source {

// Also for an expression whose value is not wanted.
void lower_statement(RegionWalk& walk, const Node& node);

// The regions of a function's body, or of the kernel's code, in the walk's present frame.
Regions lower_body(RegionWalk& walk, const Node& body);

}  // namespace kpnc::c_source
