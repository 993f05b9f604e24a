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
  bool is_operation = false;  // The others only pass values on, as the counters decide.
  int64_t delay = 0;
};

struct NestArc {
  size_t from;
  size_t to;
  Distance distance;  // The reading iteration less the writing one.
};

struct NestGraph {
  size_t depth = 0;
  std::vector<NestVertex> vertices;  // Vertex k is operand k of the node, as far as those go.
  std::vector<NestArc> arcs;
  std::vector<size_t> values;   // The vertex of each of the node's values.
  std::vector<size_t> in_step;  // Calls with state, and the tokens that order them: these stay together.
  // Constants, indices and tests are not in here: they can be had in any iteration.
  std::unordered_map<const Expr*, size_t> vertex_of;
};

// One iteration, without what it takes from the others.
NestGraph body_graph(const Node& node, const OperationDelays& delays);

struct VaryingDistance {
  size_t edge;
  Distance one, another;
};

// Adds arcs for the edges from the node to itself. Stops at one that shows the nest not to be uniform.
std::optional<VaryingDistance> add_recurrences(NestGraph& nest, const Prdg& graph, size_t node);

// An order of the vertices in which every arc of distance zero runs forwards.
std::vector<size_t> evaluation_order(const NestGraph& nest);
// By vertex: how long after the start of a firing its value is ready, in the slowest lane.
std::vector<int64_t> ready_times(const NestGraph& nest, const Striping& striping = {});
// The latest of those, and at least 1.
int64_t cycle_period(const NestGraph& nest, const Striping& striping = {});

// The distances other than zero, in order and each once.
std::vector<Distance> distances_of(const NestGraph& nest);
// { s : s.d > 0 for each of those distances }. Iterations x with the same s.x are independent.
isl::set legal_schedules(const NestGraph& nest);
// The one with the least sum, of those without a negative entry.
Distance shortest_schedule(const NestGraph& nest);

// The distances between two rows of one stripe that it keeps, if each row is `offset` steps of the first of
// the `inner` loops behind the row before, and rows that are in step run in order.
isl::set distances_kept_by_stripe(size_t rank, size_t rows, const std::vector<size_t>& inner, int64_t offset);
// The least offset that keeps them all, if it is at most `longest`. One more lets no lane wait for another.
std::optional<int64_t> least_offset(const NestGraph& nest, size_t loop, int64_t factor, int64_t longest);

}  // namespace kpnc
