// Places the processes of a network on ranks, by their work and their traffic.
#pragma once

#include "model/network/network.hpp"
#include "model/ranks/placement.hpp"
#include "model/ranks/rank_figures.hpp"

namespace kpnc::ranks {

struct PlacementOptions {
  // --place: a process's rank. With fewer ranks it is taken modulo their number.
  std::map<std::string, int64_t> places;
  std::map<std::string, int64_t> costs;  // By function: the cost of one call, in operations.
  std::map<std::string, size_t> opaque_sizes;
};

// Each rank gets consecutive processes in dataflow order, and a cycle stays on one rank. Throws UserError for
// a --place that is impossible.
Placement place_processes(const Network& network, const PlacementOptions& options);

RankFigures figures_of(const Placement& placement, int ranks);

}  // namespace kpnc::ranks
