#include "transform/network/stripe_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/stripe.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {
namespace {

constexpr int64_t kLargestOffset = 16;
constexpr unsigned long kBudgetPerQuestion = 2'000'000;
constexpr unsigned long kBudgetPerLaneAndEdge = 300'000;
// Striping an outer loop needs line buffers, so it must gain this many times more than an inner loop to win.
constexpr double kOuterLoopHandicap = 1.3;

// For each operand that the value depends on: whether some path from it computes, as opposed to only
// selecting.
std::map<size_t, bool> paths_to(const ExprPtr& value) {
  std::map<const Expr*, bool> computes = {{value.get(), false}};
  std::map<size_t, bool> operands;
  std::vector<ExprPtr> users_first = in_evaluation_order({&value, 1});
  std::reverse(users_first.begin(), users_first.end());
  for (const ExprPtr& user : users_first) {
    const Expr& node = *user;
    const bool only_moves = node.op == Op::Select && node.operands[0]->op == Op::Test;
    if (node.op == Op::Operand) operands[node.slot] |= computes[&node];
    for (const ExprPtr& operand : node.operands) computes[operand.get()] |= computes[&node] || !only_moves;
  }
  return operands;
}

struct SelfEdge {
  isl::map mapping;
  // The edge lies on a cycle with arithmetic in it. Within one firing it would chain the lanes into one long
  // combinational path.
  bool is_recurrence;
};

std::vector<SelfEdge> self_edges(const Prdg& graph, size_t node) {
  const std::vector<size_t> numbers =
      edges_where(graph, [&](const Edge& edge) { return edge.is_self() && edge.consumer == node; });
  std::vector<Arc> arcs, computing;
  for (size_t to = 0; to < numbers.size(); ++to) {
    const std::map<size_t, bool> paths = paths_to(graph.nodes[node].values[graph.edges[numbers[to]].value]);
    for (size_t from = 0; from < numbers.size(); ++from) {
      const auto path = paths.find(graph.edges[numbers[from]].operand);
      if (path == paths.end()) continue;
      arcs.push_back({from, to});
      if (path->second) computing.push_back({from, to});
    }
  }
  const std::vector<size_t> cycle_of = strong_components(numbers.size(), arcs).of_vertex;
  std::set<size_t> recurrences;
  for (const Arc& arc : computing) {
    if (cycle_of[arc.from] == cycle_of[arc.to]) recurrences.insert(cycle_of[arc.to]);
  }
  std::vector<SelfEdge> edges;
  for (size_t at = 0; at < numbers.size(); ++at)
    edges.push_back({graph.edges[numbers[at]].mapping, recurrences.contains(cycle_of[at])});
  return edges;
}

bool keeps_lanes_apart(const isl::set& domain, const std::vector<SelfEdge>& edges, const Striping& striping) {
  const auto ask = [&] {
    const isl::map firing = striped_firing(domain, striping);
    return std::all_of(edges.begin(), edges.end(), [&](const SelfEdge& edge) {
      const isl::map too_early = (edge.is_recurrence ? lex_before_or_same : lex_before)(rank_of(domain));
      return edge.mapping.apply_domain(firing).apply_range(firing).is_disjoint(too_early);
    });
  };
  return within_budget(kBudgetPerQuestion, ask).value_or(false);
}

// The most iterations that one run of the loop has, if a number bounds them.
std::optional<int64_t> trip_count(const isl::set& domain, size_t loop) {
  const isl::set rows = first_coordinates(domain, loop + 1);
  const isl::map row_of = last_by_prefix(rows);
  const isl::val span = greatest_of(row_of.reverse().apply_range(row_of).deltas(), 0);
  if (!span.is_int()) return std::nullopt;
  return to_int(span) / to_int(rows.stride(static_cast<int>(loop))) + 1;
}

Striping no_wider_than_loop(const isl::set& domain, size_t loop, int64_t factor) {
  return {loop, std::min(factor, trip_count(domain, loop).value_or(factor))};
}

// The factor by which striping cuts the number of firings, allowing for empty lanes and for prologues.
double gain_of(const isl::set& domain, const Striping& striping) {
  auto gain = static_cast<double>(striping.factor);
  if (const std::optional<int64_t> trips = trip_count(domain, striping.loop)) {
    const int64_t stripes = (*trips + striping.factor - 1) / striping.factor;
    gain = static_cast<double>(*trips) / static_cast<double>(stripes);
  }
  if (striping.offset == 0) return gain;
  const std::optional<int64_t> row = trip_count(domain, striping.loop + 1);
  if (!row) return gain;
  return gain * static_cast<double>(*row) /
         static_cast<double>(*row + striping.offset * (striping.factor - 1));
}

struct Candidate {
  Striping striping;
  double worth;
  bool chains_lanes = false;
};

// The best first.
std::vector<Candidate> candidates_for(const Prdg& graph, size_t number, int64_t factor) {
  const isl::set& domain = graph.nodes[number].domain;
  const std::vector<SelfEdge> edges = self_edges(graph, number);
  std::vector<Candidate> candidates;
  for (size_t loop = rank_of(domain); loop-- > 0;) {
    Striping striping = no_wider_than_loop(domain, loop, factor);
    if (striping.factor == 1) continue;
    // Unrolling the innermost loop keeps the order, and so is always legal.
    if (loop + 1 == rank_of(domain)) {
      const bool chains = !keeps_lanes_apart(domain, edges, striping);
      candidates.push_back({striping, chains ? 1 : gain_of(domain, striping), chains});
      continue;
    }
    while (striping.offset <= kLargestOffset && !keeps_lanes_apart(domain, edges, striping))
      ++striping.offset;
    if (striping.offset <= kLargestOffset && gain_of(domain, striping) > 1)
      candidates.push_back({striping, gain_of(domain, striping) / kOuterLoopHandicap});
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.worth > b.worth; });
  return candidates;
}

bool try_striping(Prdg& graph, size_t number, const Striping& striping) {
  const auto attempt = [&]() -> std::optional<Prdg> {
    Prdg striped = graph;
    stripe_node(striped, number, striping);
    return can_run(striped, number) ? std::optional(std::move(striped)) : std::nullopt;
  };
  const unsigned long budget =
      kBudgetPerLaneAndEdge * static_cast<unsigned long>(striping.factor) * (graph.edges.size() + 1);
  std::optional<Prdg> striped = within_budget(budget, attempt);
  if (striped) graph = std::move(*striped);
  return striped.has_value();
}

void stripe_as_suits(Prdg& graph, size_t number, int64_t factor) {
  const Node node = graph.nodes[number];
  const auto note = [&](std::string_view text) {
    graph.kernel.notes.push_back({node.location, fmt::format("{} {}", node.name, text), "not-striped"});
  };
  if (!node.calls.empty()) return note("is not striped: it calls a function with state");
  // Striping turns each channel into up to factor x factor channels, each more intricate than the original.
  const auto is_tangled = [&](const Edge& edge) {
    return (edge.producer == number || edge.consumer == number) && is_intricate(edge.mapping);
  };
  if (!graph.kernel.parameters.empty() && !edges_where(graph, is_tangled).empty())
    return note("is not striped: its channels are too intricate at symbolic sizes, which --param can fix");
  const std::vector<Candidate> candidates = candidates_for(graph, number, factor);
  for (const Candidate& candidate : candidates) {
    if (!try_striping(graph, number, candidate.striping)) continue;
    if (candidate.chains_lanes)
      note("has a recurrence through all its lanes, which limits the clock or the rate");
    return;
  }
  if (!candidates.empty())
    note("is not striped: its lanes might wait for each other through another process");
}

}  // namespace

void stripe_nodes(Prdg& graph, const std::function<int64_t(const Node&)>& factor_of) {
  for (size_t number = 0; number < graph.nodes.size(); ++number) {
    const Node& node = graph.nodes[number];
    const int64_t factor = factor_of(node);
    if (factor == 1 || rank_of(node.domain) == 0) continue;
    // A stream's width is part of the interface, so it depends on nothing but the array's shape.
    if (node.stream) {
      stripe_node(graph, number, no_wider_than_loop(node.domain, rank_of(node.domain) - 1, factor));
    } else {
      stripe_as_suits(graph, number, factor);
    }
  }
  tidy(graph);
}

void stripe_network(Prdg& graph, int64_t factor, const std::map<size_t, Striping>& chosen) {
  for (const auto& [number, striping] : chosen) {
    if (striping.factor == 1 || try_striping(graph, number, striping)) continue;
    throw UserError(
        "cannot-stripe", graph.nodes[number].location,
        "the lanes of this nest might wait for each other through another process",
        "Give --stripe 1 for retiming alone, or move the statements of the cycle into one loop body.");
  }
  stripe_nodes(graph, [&](const Node& node) {
    return chosen.contains(static_cast<size_t>(&node - graph.nodes.data())) ? 1 : factor;
  });
}

}  // namespace kpnc
