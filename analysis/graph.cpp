#include "analysis/graph.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/biconnected_components.hpp>
#include <boost/graph/strong_components.hpp>

namespace kpnc {

Components strong_components(size_t vertices, const std::vector<Arc>& arcs) {
  // Tarjan's algorithm numbers a component after all that it reaches, so on the reversed graph the
  // numbers are a topological order, and one that keeps unrelated vertices in their own order.
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> reversed(vertices);
  for (const Arc& arc : arcs) boost::add_edge(arc.to, arc.from, reversed);
  Components components{.of_vertex = std::vector<size_t>(vertices)};
  if (vertices > 0)
    components.members.resize(boost::strong_components(reversed, components.of_vertex.data()));
  for (size_t vertex = 0; vertex < vertices; ++vertex)
    components.members[components.of_vertex[vertex]].push_back(vertex);
  return components;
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
