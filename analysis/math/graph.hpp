// Components and orders of directed graphs whose vertices are numbered from 0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace kpnc {

struct Arc {
  size_t from;
  size_t to;
};

// The arcs of a Prdg's edges or a Network's channels, in the same order.
template <typename Edges>
std::vector<Arc> arcs_of(const Edges& edges) {
  std::vector<Arc> arcs;
  arcs.reserve(edges.size());
  for (const auto& edge : edges) arcs.push_back({edge.producer, edge.consumer});
  return arcs;
}

struct Components {
  std::vector<size_t> of_vertex;             // No arc leads to a lower number.
  std::vector<std::vector<size_t>> members;  // Each in rising order.

  // Whether a cycle leads from the vertex through another one.
  bool is_in_cycle(size_t vertex) const { return members[of_vertex[vertex]].size() > 1; }
};

Components strong_components(size_t vertices, const std::vector<Arc>& arcs);

// The components when the directions of the arcs are ignored.
Components connected_components(size_t vertices, std::vector<Arc> arcs);

// For each vertex, whether a path leads to it from `start`.
std::vector<bool> reachable_from(size_t start, size_t vertices, const std::vector<Arc>& arcs);

// The time that each arc takes if paths which part and meet again all take equally long. It is at least the
// arc's delay, and just that on a cycle.
std::vector<int64_t> crossing_times(size_t vertices, const std::vector<Arc>& arcs,
                                    const std::vector<int64_t>& delays);

// The biconnected blocks, as the numbers of their arcs: two arcs share a block if they lie on one cycle,
// whatever their directions. Arcs from a vertex to itself are in none.
std::vector<std::vector<size_t>> biconnected_blocks(size_t vertices, const std::vector<Arc>& arcs);

}  // namespace kpnc
