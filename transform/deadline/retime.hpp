// Delayed multidimensional retiming: moves the later operations of a loop body into later firings, which
// shortens the longest chain of delays in a firing.
#pragma once

#include <vector>

#include "analysis/timing/nest_graph.hpp"
#include "model/network/deadline_plan.hpp"

namespace kpnc {

struct Retiming {
  Shift shift;
  std::vector<int64_t> stage_of;  // By vertex.
  int64_t stages = 1;
};

NestGraph retimed(NestGraph nest, const Retiming& retiming);
// Whether no value would be needed in an earlier firing than the one that computes it.
bool is_legal(const NestGraph& nest, const Retiming& retiming);

// The retimings along one loop, with a shift of one iteration and at most `most_stages` stages. There is one
// for each shorter period that can be reached, by falling period, and it delays each operation as little as
// possible.
std::vector<Retiming> retimings_along(const NestGraph& nest, size_t loop, int64_t most_stages);

// Firing -> the iteration that this stage works on
isl::multi_aff stage_iteration(size_t rank, const Shift& shift, int64_t stage);
// The firings in which some stage works on one of the iterations.
isl::set retimed_firings(const isl::set& iterations, const Shift& shift, int64_t stages);

// `nest` is the node's graph, and `iterations` holds its domain. A value that passes to a later stage gets an
// edge from the node to itself, and an edge whose distance falls to zero becomes a wire.
void retime(Prdg& graph, size_t node, const NestGraph& nest, const Retiming& retiming,
            const isl::set& iterations);

}  // namespace kpnc
