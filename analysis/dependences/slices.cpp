// The paper takes one transitive closure and picks a source firing to represent each slice. That closure may
// be inexact, and a slice may get two representatives. Here the graph is contracted instead: one affine piece
// of the dependences at a time merges its firings into earlier ones. That keeps the components, and once no
// dependence is left, each slice is a single firing.
#include "analysis/dependences/slices.hpp"

#include <algorithm>
#include <map>

#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"
#include "model/polyhedra/loop_nest.hpp"

namespace kpnc {
namespace {

// In isl operations, for each of the three attempts below.
constexpr unsigned long kBudget = 150'000;
// In deeper nests a single isl operation can take so long that the budget no longer bounds the time.
constexpr size_t kDeepestNest = 8;

// Firings of all nodes in one space: the node's number, its coordinates, then zeros.
struct FiringGraph {
  isl::set firings;
  isl::map links;  // From a later tuple to an earlier one.
};

bool computes(const Node& node) {
  const auto is_constant = [](const ExprPtr& value) { return value->op == Op::Constant; };
  return node.kind == NodeKind::Compute &&
         !(node.calls.empty() && std::ranges::all_of(node.values, is_constant));
}

isl::map downwards(const isl::map& links) {
  return links.unite(links.reverse()).intersect(lex_before(links.domain_tuple_dim()).reverse()).coalesce();
}

// Applies `step`, which has no cycles, until the result is outside its domain. Nothing if isl has no exact
// closure.
std::optional<isl::map> to_the_end(const isl::map& step) {
  if (step.range().is_disjoint(step.domain())) return step;
  const std::optional<isl::map> closure = exact_closure(step);
  if (!closure) return std::nullopt;
  return closure->intersect_range(step.range().subtract(step.domain())).coalesce();
}

isl::map or_itself(const isl::map& moves, const isl::set& all) {
  return moves.unite(all.subtract(moves.domain()).identity());
}

std::optional<FiringGraph> firing_graph(const Prdg& dataflow) {
  size_t depth = 0;
  for (const Node& node : dataflow.nodes) depth = std::max(depth, rank_of(node.domain));
  if (depth > kDeepestNest) return std::nullopt;
  // A copy node that moves several values counts as one node for each.
  const auto place = [&](size_t node, size_t operand) {
    const size_t number = node + (computes(dataflow.nodes[node]) ? 0 : operand * dataflow.nodes.size());
    const size_t rank = rank_of(dataflow.nodes[node].domain);
    std::vector<isl::pw_aff> parts(depth + 1, constant_on(rank, 0));
    parts[0] = constant_on(rank, static_cast<int64_t>(number));
    for (size_t at = 0; at < rank; ++at) parts[at + 1] = coordinate(rank, at);
    return tuple_of(tuple_space(rank).universe_set(), parts).as_map();
  };
  isl::set firings = isl::set::empty(tuple_space(depth + 1));
  isl::map reads = firings.identity();
  isl::map copies = reads;
  for (size_t node = 0; node < dataflow.nodes.size(); ++node) {
    if (computes(dataflow.nodes[node]))
      firings = firings.unite(dataflow.nodes[node].domain.apply(place(node, 0)));
  }
  for (const Edge& edge : dataflow.edges) {
    const auto matters = [&](size_t node) {
      return computes(dataflow.nodes[node]) || dataflow.nodes[node].kind == NodeKind::Copy;
    };
    if (!matters(edge.producer) || !matters(edge.consumer)) continue;
    isl::map& all = computes(dataflow.nodes[edge.consumer]) ? reads : copies;
    const Node& producer = dataflow.nodes[edge.producer];
    const size_t moved = computes(producer) ? 0 : producer.values[edge.value]->slot;
    all = all.unite(edge.mapping.apply_domain(place(edge.consumer, edge.operand))
                        .apply_range(place(edge.producer, moved)));
  }
  const std::optional<isl::map> origins = to_the_end(copies.coalesce());
  if (!origins) return std::nullopt;
  return FiringGraph{firings, downwards(reads.unite(reads.apply_range(*origins)).intersect_range(firings))};
}

// How many sides of the set's bounding box are long.
int long_sides(const isl::set& set) {
  constexpr int64_t kLongSide = 8;
  const isl::set hull = without_divisions(set);
  int sides = 0;
  for (size_t at = 0; at < rank_of(hull); ++at)
    sides += greatest_of(hull, at).sub(least_of(hull, at)).ge(to_val(kLongSide)) ? 1 : 0;
  return sides;
}

// Contracts one piece of the links: merges its source firings into the firings that they lead to. Returns
// false if no piece allows that.
bool contract(FiringGraph& graph) {
  // Try the largest pieces first, or a long chain might shrink by one firing at a time. Among equals, prefer
  // a piece that needs no closure.
  std::multimap<std::pair<int, bool>, isl::map> pieces;
  graph.links.foreach_basic_map([&](const isl::basic_map& piece) {
    const isl::set sources = piece.domain();
    pieces.emplace(std::pair(-long_sides(sources), !piece.range().is_disjoint(sources)), piece);
  });
  for (const auto& [rank, piece] : pieces) {
    const std::optional<isl::map> ends = to_the_end(piece.lexmin());
    if (!ends) continue;
    const isl::map merged = or_itself(*ends, graph.firings);
    const FiringGraph next{graph.firings.subtract(ends->domain()).coalesce(),
                           downwards(graph.links.apply_domain(merged).apply_range(merged))};
    if (IslBudget::is_spent()) return false;
    graph = next;
    return true;
  }
  return false;
}

// Counts the components among the firings that still have links, by enumerating the links.
size_t list_components(const isl::map& links) {
  const size_t rank = links.domain_tuple_dim();
  std::map<std::vector<int64_t>, size_t> numbers;
  std::vector<Arc> arcs;
  flat_pairs(links).foreach_point([&](const isl::point& point) {
    const isl::multi_val values = point.multi_val();
    const auto number = [&](size_t from) {
      std::vector<int64_t> firing;
      for (size_t at = from; at < from + rank; ++at)
        firing.push_back(to_int(values.at(static_cast<int>(at))));
      return numbers.try_emplace(firing, numbers.size()).first->second;
    };
    arcs.push_back({number(0), number(rank)});
  });
  return connected_components(numbers.size(), arcs).members.size();
}

// A lower bound on the slices: nodes that no edges join share no slice.
int64_t groups_of_nodes(const Prdg& dataflow) {
  std::vector<Arc> arcs;
  for (const Edge& edge : dataflow.edges) {
    if (dataflow.nodes[edge.producer].stream || dataflow.nodes[edge.consumer].stream) continue;
    arcs.push_back({edge.producer, edge.consumer});
  }
  return std::ranges::count_if(
      connected_components(dataflow.nodes.size(), arcs).members, [&](const std::vector<size_t>& group) {
        return std::ranges::any_of(group, [&](size_t node) { return computes(dataflow.nodes[node]); });
      });
}

}  // namespace

std::optional<SliceCount> count_slices(const Prdg& dataflow) {
  if (!dataflow.kernel.parameters.empty()) return std::nullopt;
  const SliceCount at_least{groups_of_nodes(dataflow), false};
  std::optional<FiringGraph> graph;
  within_budget(kBudget, [&] {
    graph = firing_graph(dataflow);
    while (graph && !graph->links.is_empty() && contract(*graph)) {
    }
    return true;
  });
  if (!graph) return at_least;
  const std::optional<int64_t> alone = within_budget(kBudget, [&] {
    return count_points(graph->firings.subtract(graph->links.domain()).subtract(graph->links.range()));
  });
  if (!alone) return at_least;
  const std::optional<size_t> linked = within_budget(kBudget, [&] { return list_components(graph->links); });
  if (linked) return SliceCount{*alone + static_cast<int64_t>(*linked), true};
  return SliceCount{std::max(*alone + 1, at_least.slices), false};
}

}  // namespace kpnc
