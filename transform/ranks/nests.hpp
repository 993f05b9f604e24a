// What one rank runs of a stage: a program of its own, which the tile grain plans like any other.
#pragma once

#include "model/ranks/split_plan.hpp"
#include "transform/tile/plan_tiles.hpp"

namespace kpnc::ranks {

// The statements hold only the rank's firings, and use the plan's arrays. Their outer loops are removed:
// those counters are the variables `outer`. `ranges` names further pairs of variables (low, high) that the
// domains use.
Nest make_nest(const SplitPlan& plan, const std::vector<Statement>& statements,
               const std::set<size_t>& temporaries, const std::vector<std::string>& outer,
               const std::vector<std::pair<std::string, std::string>>& ranges);

// Plans the nest's tiles as if it had the whole arrays, and then rewrites the addresses for the parts that
// the rank stores.
void add_tiles(Nest& nest, const TileOptions& options);

}  // namespace kpnc::ranks
