// Makes a Program of regions that are static.
#pragma once

#include "analysis/regions/effects.hpp"

namespace kpnc::region_plan {

// obstacle_in must find nothing in the regions, and a resizable memory that they discard must be dead before
// and after them. Nothing if the Program would be valid at no sizes, or isl's budget runs out.
std::optional<StaticNest> lift_nest(const RegionTree& tree, RegionSpan regions, const MemorySet& live_before,
                                    const MemorySet& live_after);

}  // namespace kpnc::region_plan
