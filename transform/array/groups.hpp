// Groups the nodes of a dataflow graph into the stages of a pipeline.
#pragma once

#include "transform/array/nests.hpp"
#include "transform/network/order.hpp"

namespace kpnc::array_plan {

struct StageNodes {
  Group nodes;  // Each after those whose values it takes in the same iteration.
  bool is_array = false;
};

// Each nest becomes one stage. Other nodes share a stage if they work element by element on each other's
// results, in a loop order that their streams allow. Shifts all coordinates to start at 0, and returns the
// stages in topological order.
std::vector<StageNodes> group_stages(Prdg& graph, const std::vector<Group>& nests,
                                     const PinnedOrders& pinned);

// The greatest value of each coordinate, plus 1.
std::vector<int64_t> extents_from_zero(const isl::set& set);
isl::set firings_of(const Prdg& graph, const Group& nodes);

}  // namespace kpnc::array_plan
