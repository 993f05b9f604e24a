#include "transform/network/reuse.hpp"

#include <algorithm>
#include <map>

#include "analysis/channels/classify.hpp"
#include "analysis/math/affine.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/split.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {
namespace {

constexpr unsigned long kBudgetPerEdge = 300'000;
constexpr size_t kMostFifosForOneEdge = 4;

struct Reuse {
  std::vector<isl::map> direct;  // What remains of the edge.
  std::vector<isl::map> again;   // Read -> earlier read of the same token
};

// Read through `later` -> earlier reads of its token through `earlier`
isl::map earlier_reads(const isl::map& later, const isl::map& earlier) {
  return later.apply_range(earlier.reverse()).intersect(lex_before(later.domain_tuple_dim()).reverse());
}

void apply_reuse(Prdg& graph, size_t number, const Edge& earlier, const Reuse& reuse) {
  Edge edge = graph.edges[number];
  cut(graph.edges[number]);
  add_like(graph, edge, reuse.direct);
  edge.producer = edge.consumer;
  edge.value = pass_on(graph, earlier);
  add_like(graph, edge, reuse.again);
}

std::optional<Reuse> previous_reads(const isl::map& mapping) {
  if (is_intricate(mapping) || mapping.is_injective() || is_in_order(mapping)) return std::nullopt;
  const isl::map previous = earlier_reads(mapping, mapping).lexmax().coalesce();
  const auto direct = as_fifos(without_reads(mapping, previous.domain()));
  const auto again = direct ? as_fifos(previous) : std::nullopt;
  if (!again || direct->size() + again->size() > kMostFifosForOneEdge) return std::nullopt;
  return Reuse{*direct, *again};
}

// The outermost loop that the distance moves along.
size_t carrying_loop(const Distance& distance) {
  return static_cast<size_t>(
      std::find_if(distance.begin(), distance.end(), [](int64_t x) { return x != 0; }) - distance.begin());
}

// How long after `earlier` the edge `later` reads the same tokens, if it pays to take them from there.
std::optional<Distance> gap_worth_bridging(const Edge& later, const Edge& earlier) {
  const isl::map again = earlier_reads(later.mapping, earlier.mapping);
  if (again.is_empty()) return std::nullopt;
  std::optional<Distance> gap = uniform_distance(again.reverse());
  if (!gap) return std::nullopt;
  const isl::set rest = later.mapping.domain().subtract(again.domain());
  if (rest.is_empty()) return gap;
  // Keeping an edge for the rest pays only if that is a border, and the tokens have come a long way.
  if (dimension_of(rest) >= dimension_of(again.domain())) return std::nullopt;
  const std::optional<Distance> travelled =
      earlier.is_self() ? uniform_distance(earlier.mapping) : std::nullopt;
  return !travelled || carrying_loop(*travelled) < carrying_loop(*gap) ? gap : std::nullopt;
}

}  // namespace

void reuse_previous_reads(Prdg& graph) {
  for (size_t number = 0, count = graph.edges.size(); number < count; ++number) {
    const Edge edge = graph.edges[number];
    const auto reuse = within_budget(kBudgetPerEdge, [&] { return previous_reads(edge.mapping); });
    if (reuse) apply_reuse(graph, number, edge, *reuse);
  }
  tidy(graph);
}

void reuse_across_operands(Prdg& graph) {
  // An operand holds the same tokens wherever it gets them from, so every choice goes by the edges as they
  // were.
  const std::vector<Edge> edges = graph.edges;
  std::map<std::tuple<size_t, size_t, size_t>, std::vector<const Edge*>> parallel;
  const auto ends = [](const Edge& edge) { return std::tuple(edge.producer, edge.value, edge.consumer); };
  for (const Edge& edge : edges) {
    if (graph.nodes[edge.producer].kind != NodeKind::Tap && !is_intricate(edge.mapping))
      parallel[ends(edge)].push_back(&edge);
  }
  for (size_t number = 0; number < edges.size(); ++number) {
    const Edge& later = edges[number];
    const std::vector<const Edge*>& others = parallel[ends(later)];
    if (others.size() < 2 || std::ranges::count(others, &later) == 0 || !later.mapping.is_injective() ||
        !is_in_order(later.mapping))
      continue;
    std::optional<Distance> shortest;
    const Edge* nearest = nullptr;
    for (const Edge* earlier : others) {
      if (earlier->operand == later.operand) continue;
      const std::optional<Distance> gap = gap_worth_bridging(later, *earlier);
      if (gap && (!shortest || *gap < *shortest)) std::tie(shortest, nearest) = std::pair(gap, earlier);
    }
    if (nearest == nullptr) continue;
    const isl::map again = earlier_reads(later.mapping, nearest->mapping);
    apply_reuse(graph, number, *nearest, {{without_reads(later.mapping, again.domain())}, {again}});
  }
  tidy(graph);
}

}  // namespace kpnc
