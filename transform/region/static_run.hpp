// Chooses the neighbouring regions that become one nest.
#pragma once

#include "analysis/regions/liveness.hpp"

namespace kpnc::region_plan {

struct StaticRun {
  size_t begin;
  size_t end;
  // What takes the place of those regions: Discards that give the nest's outputs their room, then the Nest.
  Regions regions;
};

// A run with the loops of block[loop], which begins no earlier than `floor`. live[k] is what is live before
// block[k], or after the last. Nothing if there is none, or a nest would gain nothing.
std::optional<StaticRun> find_static_run(const RegionTree& tree, RegionSpan block, size_t floor, size_t loop,
                                         const std::vector<MemorySet>& live, Liveness& liveness);

}  // namespace kpnc::region_plan
