// Makes a Program of regions that are static.
#pragma once

#include "analysis/regions/effects.hpp"

namespace kpnc::region_plan {

// The regions must have no obstacle. A resizable memory that they discard must be live at neither end.
// Nothing if a Program would never be valid, or is too much for isl.
std::optional<StaticNest> lift_nest(const RegionTree& tree, RegionSpan regions, const MemorySet& live_before,
                                    const MemorySet& live_after);

}  // namespace kpnc::region_plan
