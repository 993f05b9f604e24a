// Finds what is static or parallel in a tree of regions.
#pragma once

#include "model/region/region_tree.hpp"

namespace kpnc {

// The same kernel, with Nests, parallel Fors and an explanation. An innermost loop deep inside serial ones
// seldom repays threads, so it gets them only with `always_uses_threads`.
RegionTree plan_regions(RegionTree tree, bool always_uses_threads = false);

}  // namespace kpnc
