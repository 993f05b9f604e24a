#include "analysis/math/graph.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/biconnected_components.hpp>
#include <boost/graph/strong_components.hpp>

namespace kpnc {

Components strong_components(size_t vertices, const std::vector<Arc>& arcs) {
  // Tarjan's algorithm numbers a component after all that it reaches. On the reversed graph that gives a
  // topological order, in which unrelated vertices keep their own order.
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> reversed(vertices);
  for (const Arc& arc : arcs) boost::add_edge(arc.to, arc.from, reversed);
  Components components{.of_vertex = std::vector<size_t>(vertices)};
  if (vertices > 0)
    components.members.resize(boost::strong_components(reversed, components.of_vertex.data()));
  for (size_t vertex = 0; vertex < vertices; ++vertex)
    components.members[components.of_vertex[vertex]].push_back(vertex);
  return components;
}

Components connected_components(size_t vertices, std::vector<Arc> arcs) {
  for (size_t at = arcs.size(); at-- > 0;) arcs.push_back({arcs[at].to, arcs[at].from});
  return strong_components(vertices, arcs);
}

std::vector<bool> reachable_from(size_t start, size_t vertices, const std::vector<Arc>& arcs) {
  std::vector<std::vector<size_t>> successors(vertices);
  for (const Arc& arc : arcs) successors[arc.from].push_back(arc.to);
  std::vector<bool> is_reached(vertices);
  for (std::vector<size_t> pending{start}; !pending.empty();) {
    const size_t vertex = pending.back();
    pending.pop_back();
    if (!is_reached[vertex])
      pending.insert(pending.end(), successors[vertex].begin(), successors[vertex].end());
    is_reached[vertex] = true;
  }
  return is_reached;
}

std::vector<int64_t> crossing_times(size_t vertices, const std::vector<Arc>& arcs,
                                    const std::vector<int64_t>& delays) {
  const Components components = strong_components(vertices, arcs);
  const auto from = [&](size_t arc) { return components.of_vertex[arcs[arc].from]; };
  const auto to = [&](size_t arc) { return components.of_vertex[arcs[arc].to]; };
  std::vector<size_t> forwards;
  for (size_t arc = 0; arc < arcs.size(); ++arc) {
    if (from(arc) != to(arc)) forwards.push_back(arc);
  }
  std::sort(forwards.begin(), forwards.end(), [&](size_t a, size_t b) { return from(a) < from(b); });
  std::vector<int64_t> start(components.members.size());
  for (const size_t arc : forwards) start[to(arc)] = std::max(start[to(arc)], start[from(arc)] + delays[arc]);
  // Then start each component as late as it can: a source need not start before its data are wanted.
  for (auto arc = forwards.rbegin(); arc != forwards.rend(); ++arc) {
    const bool is_first = arc == forwards.rbegin() || from(*std::prev(arc)) != from(*arc);
    const int64_t latest = start[to(*arc)] - delays[*arc];
    start[from(*arc)] = is_first ? latest : std::min(start[from(*arc)], latest);
  }
  std::vector<int64_t> times = delays;
  for (const size_t arc : forwards) times[arc] = start[to(arc)] - start[from(arc)];
  return times;
}

std::vector<std::vector<size_t>> biconnected_blocks(size_t vertices, const std::vector<Arc>& arcs) {
  struct Link {
    size_t block = 0;
  };
  // setS folds parallel arcs into one link.
  boost::adjacency_list<boost::setS, boost::vecS, boost::undirectedS, boost::no_property, Link> graph(
      vertices);
  for (const Arc& arc : arcs) {
    if (arc.from != arc.to) boost::add_edge(arc.from, arc.to, graph);
  }
  if (boost::num_edges(graph) == 0) return {};
  std::vector<std::vector<size_t>> blocks(
      boost::biconnected_components(graph, boost::get(&Link::block, graph)));
  for (size_t number = 0; number < arcs.size(); ++number) {
    const Arc& arc = arcs[number];
    if (arc.from != arc.to) blocks[graph[boost::edge(arc.from, arc.to, graph).first].block].push_back(number);
  }
  return blocks;
}

}  // namespace kpnc
