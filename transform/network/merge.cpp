#include "transform/network/merge.hpp"

#include <algorithm>

#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {
namespace {

bool can_merge(const Node& a, const Node& b) {
  return !is_stream(a) && !is_stream(b) && rank_of(a.domain) == rank_of(b.domain) && a.calls.empty() &&
         b.calls.empty();
}

// Calls may be heavy, so two of them stay in two processes, which can run at once.
bool may_merge(const Kernel& kernel, const Node& a, const Node& b) {
  return can_merge(a, b) && !has_foreign_call(kernel, a) && !has_foreign_call(kernel, b) &&
         !(has_call(a) && has_call(b));
}

bool share_a_loop_body(const Node& a, const Node& b) {
  return a.position.size() == b.position.size() &&
         std::equal(a.position.begin(), a.position.end() - 1, b.position.begin());
}

void merge_neighbours(Prdg& graph, const std::function<bool(const Node&, const Node&)>& is_wanted) {
  for (size_t second = 1; second < graph.nodes.size(); ++second) {
    const Node& a = graph.nodes[second - 1];
    const Node& b = graph.nodes[second];
    if (!share_a_loop_body(a, b) || !is_wanted(a, b)) continue;
    // Firings that compute nothing cost less than tests in the loops, unless they far outnumber the others.
    const isl::set both = a.domain.unite(b.domain).coalesce();
    const isl::set hull = lattice_hull(both);
    if (both.n_basic_set() == 1 || dimension_of(hull) == dimension_of(both))
      absorb(graph, second - 1, second, hull);
  }
  tidy(graph);
}

// Returns whether it left a long chain in parts, which another round joins.
bool merge_chains_once(Prdg& graph) {
  // A merge copies the first node, so adding one node at a time to a long chain would take quadratic time.
  constexpr size_t kMostMergesInRow = 16;
  std::vector<size_t> merges(graph.nodes.size());
  bool is_unfinished = false;
  const Components components = strong_components(graph.nodes.size(), arcs_of(graph.edges));
  for (const std::vector<size_t>& members : components.members) {
    const size_t first = members[0];
    const std::vector<size_t> leaving =
        edges_where(graph, [&](const Edge& edge) { return edge.producer == first && !edge.is_self(); });
    if (members.size() > 1 || leaving.empty()) continue;
    const size_t second = graph.edges[leaving[0]].consumer;
    if (components.is_in_cycle(second) || !may_merge(graph.kernel, graph.nodes[first], graph.nodes[second]))
      continue;
    const isl::set domain = graph.nodes[second].domain;
    const bool is_elementwise = std::all_of(leaving.begin(), leaving.end(), [&](size_t number) {
      return graph.edges[number].consumer == second &&
             graph.edges[number].mapping.is_subset(domain.identity());
    });
    if (!is_elementwise || !graph.nodes[first].domain.is_subset(domain)) continue;
    if (merges[first] == kMostMergesInRow) {
      is_unfinished = true;
      continue;
    }
    merges[second] = std::max(merges[second], merges[first] + 1);
    absorb(graph, first, second, domain);
  }
  tidy(graph);
  return is_unfinished;
}

}  // namespace

void merge_straight_lines(Prdg& graph) {
  merge_neighbours(graph, [&](const Node& a, const Node& b) { return may_merge(graph.kernel, a, b); });
}

void merge_whole_bodies(Prdg& graph) { merge_neighbours(graph, can_merge); }

void merge_elementwise_chains(Prdg& graph) {
  while (merge_chains_once(graph)) {
  }
}

}  // namespace kpnc
