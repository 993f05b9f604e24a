// The multidimensional dataflow graph of a loop nest: operations with delays, and arcs with distances.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "analysis/math/affine.hpp"
#include "analysis/timing/process_timing.hpp"
#include "model/network/prdg.hpp"

namespace kpnc {

struct NestVertex {
  ExprPtr expr;
  // False for a vertex that only routes a value, such as a selection by the counters.
  bool is_operation = false;
  int64_t delay = 0;
};

struct NestArc {
  size_t from;
  size_t to;
  Distance distance;  // The reading iteration less the writing one.
};

struct NestGraph {
  size_t depth = 0;
  std::vector<NestVertex> vertices;  // The first vertices are the node's operands, in their order.
  std::vector<NestArc> arcs;
  std::vector<size_t> values;  // The vertex of each of the node's values.
  // Vertices that retiming must keep in one stage: calls with state, and the tokens that order them.
  std::vector<size_t> in_step;
  // Constants, indices and tests have no vertex, since any iteration can compute them.
  std::unordered_map<const Expr*, size_t> vertex_of;
};

// The graph of one iteration, without arcs from other iterations.
NestGraph body_graph(const Node& node, const OperationDelays& delays);

struct VaryingDistance {
  size_t edge;
  Distance one, another;
};

// Adds an arc for each edge from the node to itself. Stops at an edge whose distance is not constant, and
// returns it.
std::optional<VaryingDistance> add_recurrences(NestGraph& nest, const Prdg& graph, size_t node);

// An order of the vertices in which every arc of distance zero runs forwards.
std::vector<size_t> evaluation_order(const NestGraph& nest);
// By vertex: how long after the start of a firing its value is ready, in the slowest lane.
std::vector<int64_t> ready_times(const NestGraph& nest, const Striping& striping = {});
// The latest of the ready times, and at least 1.
int64_t cycle_period(const NestGraph& nest, const Striping& striping = {});

// The distances other than zero, in order and each once.
std::vector<Distance> distances_of(const NestGraph& nest);
// { s : s.d > 0 for each of those distances }. Iterations x with the same s.x are independent.
isl::set legal_schedules(const NestGraph& nest);
// The legal schedule with no negative entry whose entries have the least sum.
Distance shortest_schedule(const NestGraph& nest);

// The dependence distances between two rows of a stripe that the stripe respects. `rows` is the striped loop.
// Each row runs `offset` iterations of inner[0] behind the row before, and rows at the same inner iteration
// run in order.
isl::set distances_kept_by_stripe(size_t rank, size_t rows, const std::vector<size_t>& inner, int64_t offset);
// The least offset at which a stripe respects every dependence, if that is at most `longest`. With an offset
// one larger, no lane waits for another within a firing.
std::optional<int64_t> least_offset(const NestGraph& nest, size_t loop, int64_t factor, int64_t longest);

}  // namespace kpnc
