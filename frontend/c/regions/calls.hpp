// Calls within a tree of regions.
#pragma once

#include "frontend/c/regions/region_walk.hpp"

namespace kpnc::c_source {

// Lowers the helper's body in place: as one expression if it is a formula, and otherwise as regions.
Operand lower_call(RegionWalk& walk, const Node& node);
// For a function that has no body.
Operand lower_library_call(RegionWalk& walk, const Node& node);

// C leaves the order open. This goes from the last argument to the first, as gcc does.
std::vector<Operand> arguments_of(RegionWalk& walk, const Node& call);

}  // namespace kpnc::c_source
