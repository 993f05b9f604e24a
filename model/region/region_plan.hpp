// A tree of regions with everything decided that its code for threads depends on.
#pragma once

#include <map>

#include "model/region/region_tree.hpp"
#include "model/tile/tile_plan.hpp"

namespace kpnc {

struct RegionPlan {
  RegionTree tree;
  std::map<const StaticNest*, TilePlan> nests;
  // From --tile: the most iterations of a parallel For that a thread takes at once.
  std::optional<int64_t> longest_strip;
  bool always_uses_threads = false;  // Use threads however little work there is.
};

}  // namespace kpnc
