// Chooses the neighbouring regions that become one nest.
#pragma once

#include "analysis/regions/liveness.hpp"

namespace kpnc::region_plan {

struct StaticRun {
  size_t begin;
  size_t end;
  // What replaces block[begin] to block[end - 1]: the Discards that allocate the nest's outputs, and then the
  // Nest.
  Regions regions;
};

// A run of regions around block[loop] that starts at `floor` or later. live[k] is what is live before
// block[k], and live.back() what is live after the block. Nothing if there is no such run, or a nest would
// gain nothing.
std::optional<StaticRun> find_static_run(const RegionTree& tree, RegionSpan block, size_t floor, size_t loop,
                                         const std::vector<MemorySet>& live, Liveness& liveness);

}  // namespace kpnc::region_plan
