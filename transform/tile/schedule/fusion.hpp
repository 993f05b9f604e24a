// Loop fusion: chooses which dependence cycles (strongly connected components) of a group share their strips.
#pragma once

#include <vector>

#include "transform/tile/planning.hpp"
#include "transform/tile/schedule/band.hpp"

namespace kpnc::tile {

// Cycles that run in the same strips, and the directions that those strips cut.
struct Cluster {
  Members members;
  Band common_directions;  // Empty for a cluster of a single cycle.
};

// In an order that respects the dependences.
std::vector<Cluster> clusters_of(const Planning& planning, const Group& group);

// How many of the directions are long enough, in the group's leader, to be worth cutting.
size_t wide_directions(const Planning& planning, const Group& group, const Band& directions);

}  // namespace kpnc::tile
