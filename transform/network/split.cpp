#include "transform/network/split.hpp"

#include <algorithm>

#include "analysis/channels/classify.hpp"
#include "analysis/math/affine.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {
namespace {

// More FIFOs than this cost more than one reordering memory.
constexpr size_t kMostFifos = 4;
constexpr unsigned long kBudgetPerJoin = 200'000;

bool are_fifos(const std::vector<isl::map>& pieces) {
  return pieces.size() > 1 && pieces.size() <= kMostFifos &&
         std::all_of(pieces.begin(), pieces.end(), is_in_order);
}

std::vector<isl::map> convex_pieces(const isl::map& mapping) {
  std::vector<isl::map> pieces;
  own(isl_map_make_disjoint(isl_map_compute_divs(mapping.copy())))
      .foreach_basic_map([&](const isl::basic_map& piece) {
        if (!piece.is_empty()) pieces.emplace_back(piece);
      });
  return pieces;
}

}  // namespace

std::optional<std::vector<isl::set>> by_value(const isl::set& set, size_t which, int64_t most) {
  const isl::set values = set.apply(pick(rank_of(set), {which}).as_map()).project_out_all_params();
  const isl::val low = least_of(values, 0);
  const isl::val high = greatest_of(values, 0);
  if (!low.is_int() || !high.is_int() || high.eq(low) || high.sub(low).ge(most)) return std::nullopt;
  std::vector<isl::set> parts;
  for (int64_t value = to_int(low); value <= to_int(high); ++value) {
    const isl::set part =
        set.intersect(coordinate(rank_of(set), which).eq_set(constant_on(rank_of(set), value)));
    if (!part.is_empty()) parts.push_back(part);
  }
  return parts;
}

std::optional<std::vector<isl::map>> as_fifos(const isl::map& mapping) {
  if (is_intricate(mapping)) return std::nullopt;
  if (is_in_order(mapping)) return std::vector{mapping};
  for (const auto split : {split_into_pieces, convex_pieces}) {
    if (const std::vector<isl::map> pieces = split(mapping); are_fifos(pieces)) return pieces;
  }
  // All that is out of order may be a short loop at either end, such as one over the colours of a pixel,
  // or the quotient of a subscript that wraps around.
  const isl::set pairs = own(isl_set_lift(with_known_divisions(flat_pairs(mapping)).release())).flatten();
  for (size_t which = rank_of(pairs); which-- > 0;) {
    const auto parts = by_value(pairs, which, kMostFifos);
    if (!parts) continue;
    std::vector<isl::map> pieces;
    for (const isl::set& part : *parts) {
      pieces.push_back(mapping.intersect_domain(first_coordinates(part, mapping.domain_tuple_dim())));
    }
    if (are_fifos(pieces)) return pieces;
  }
  return std::nullopt;
}

void split_reordering_edges(Prdg& graph) {
  for (size_t number = 0, count = graph.edges.size(); number < count; ++number) {
    const std::optional<std::vector<isl::map>> fifos = as_fifos(graph.edges[number].mapping);
    if (!fifos || fifos->size() == 1) continue;
    add_like(graph, graph.edges[number], *fifos);
    cut(graph.edges[number]);
  }
  tidy(graph);
}

void join_parallel_edges(Prdg& graph) {
  const auto ends = [](const Edge& edge) {
    return std::tie(edge.producer, edge.value, edge.consumer, edge.operand);
  };
  // `tidy` keeps parallel edges side by side.
  for (size_t first = 0; first < graph.edges.size(); ++first) {
    Edge& kept = graph.edges[first];
    for (size_t second = first + 1; second < graph.edges.size() && ends(graph.edges[second]) == ends(kept);
         ++second) {
      const isl::map both = kept.mapping.unite(graph.edges[second].mapping).coalesce();
      // A formula for tokens that are not one convex set may count far more than there are.
      const bool is_countable = graph.kernel.parameters.empty() || both.range().coalesce().n_basic_set() == 1;
      if (!is_countable || is_intricate(both)) continue;
      if (!within_budget(kBudgetPerJoin, [&] { return is_in_order(both); }).value_or(false)) continue;
      kept.mapping = both;
      cut(graph.edges[second]);
    }
  }
  tidy(graph);
}

}  // namespace kpnc
