// Chooses which cycles of a group's dependences run in the same strips.
#pragma once

#include <vector>

#include "transform/tile/planning.hpp"
#include "transform/tile/schedule/band.hpp"

namespace kpnc::tile {

// Cycles that are run in the same strips, and the rows of those strips.
struct Cluster {
  Members members;
  Band common_directions;  // Empty for one cycle alone.
};

// In an order that respects the dependences.
std::vector<Cluster> clusters_of(const Planning& planning, const Group& group);

// How many of the rows are long enough, in the group's leader, to be worth cutting.
size_t wide_directions(const Planning& planning, const Group& group, const Band& directions);

}  // namespace kpnc::tile
