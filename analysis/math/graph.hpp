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
  // Each vertex's component. Components are in topological order: no arc leads to a lower number.
  std::vector<size_t> of_vertex;
  std::vector<std::vector<size_t>> members;  // The vertices of each component, in rising order.

  // Whether the vertex lies on a cycle with some other vertex.
  bool is_in_cycle(size_t vertex) const { return members[of_vertex[vertex]].size() > 1; }
};

Components strong_components(size_t vertices, const std::vector<Arc>& arcs);

// The components when the directions of the arcs are ignored.
Components connected_components(size_t vertices, std::vector<Arc> arcs);

// For each vertex, whether a path leads to it from `start`.
std::vector<bool> reachable_from(size_t start, size_t vertices, const std::vector<Arc>& arcs);

// Balances the paths: gives each arc a time, at least its delay, such that all paths between two vertices
// take equally long. An arc on a directed cycle keeps its delay.
std::vector<int64_t> crossing_times(size_t vertices, const std::vector<Arc>& arcs,
                                    const std::vector<int64_t>& delays);

// The biconnected blocks, as the numbers of their arcs: two arcs share a block if they lie on one cycle,
// whatever their directions. Arcs from a vertex to itself are in none.
std::vector<std::vector<size_t>> biconnected_blocks(size_t vertices, const std::vector<Arc>& arcs);

}  // namespace kpnc
