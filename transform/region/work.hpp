// Estimates of how much some regions compute.
#pragma once

#include "analysis/regions/effects.hpp"

namespace kpnc::region_plan {

// Two I64s to evaluate before the For: its iterations, and the operations in one of them.
std::vector<ExprPtr> work_of(const RegionTree& tree, const Region& loop);

// Whether the sizes are fixed, and so small that no order or thread could gain anything.
bool is_tiny(const RegionTree& tree, RegionSpan regions);

// Whether the For has a fixed number of iterations, which is too small to share or to cut into tiles.
bool is_short(const Region& loop);

}  // namespace kpnc::region_plan
