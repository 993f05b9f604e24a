#include "transform/network/dead_firings.hpp"

#include <algorithm>

#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {
namespace {

constexpr unsigned long kBudgetPerNode = 200'000;

// A smaller domain that holds every firing that is needed, or else the present one.
isl::set needed_firings(const Prdg& graph, size_t node) {
  const isl::set& domain = graph.nodes[node].domain;
  isl::set needed = isl::set::empty(domain.space());
  isl::map needs = isl::map::empty(domain.identity().space());
  for (const size_t number : edges_where(graph, [&](const Edge& edge) { return edge.producer == node; })) {
    const Edge& edge = graph.edges[number];
    if (edge.is_self()) {
      needs = needs.unite(edge.mapping);
    } else {
      needed = needed.unite(edge.mapping.range());
    }
  }
  if (domain.is_subset(needed.unite(needs.range()))) return domain;
  if (!needs.is_empty()) {
    const std::optional<isl::map> chain = exact_closure(needs.coalesce());
    needed = needed.unite(chain ? needed.apply(*chain) : needs.range());
  }
  needed = with_known_divisions(needed).coalesce();
  if (needed.n_basic_set() > domain.n_basic_set()) needed = lattice_hull(needed).intersect(domain).coalesce();
  const bool is_closed = needed.apply(needs).is_subset(needed);
  return is_closed && needed.n_basic_set() <= domain.n_basic_set() ? needed : domain;
}

}  // namespace

void remove_dead_firings(Prdg& graph, bool keeps_hull) {
  const Components components = strong_components(graph.nodes.size(), arcs_of(graph.edges));
  std::vector<size_t> readers_first;
  for (const std::vector<size_t>& members : components.members)
    readers_first.insert(readers_first.end(), members.begin(), members.end());
  std::reverse(readers_first.begin(), readers_first.end());
  for (const size_t node : readers_first) {
    if (is_stream(graph.nodes[node]) || !graph.nodes[node].calls.empty()) continue;
    const std::optional<isl::set> needed = within_budget(kBudgetPerNode, [&] {
      const isl::set live = needed_firings(graph, node);
      if (!keeps_hull || live.is_empty()) return live;
      return graph.nodes[node]
          .domain.intersect(simple_hull(own(isl_set_remove_divs(live.copy()))))
          .coalesce();
    });
    if (!needed || graph.nodes[node].domain.is_subset(*needed)) continue;
    graph.nodes[node].domain = *needed;
    for (Edge& edge : graph.edges) {
      if (edge.consumer == node) edge.mapping = edge.mapping.intersect_domain(*needed).coalesce();
    }
  }
  tidy(graph);
}

}  // namespace kpnc
