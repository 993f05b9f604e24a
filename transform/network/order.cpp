#include "transform/network/order.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/channels/classify.hpp"
#include "analysis/channels/sizing.hpp"
#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"
#include "transform/network/graph_edit.hpp"

namespace kpnc {
namespace {

using Permutation = std::vector<size_t>;  // New coordinate k is old coordinate [k].

// In a deeper nest, only the innermost loops are permuted.
constexpr size_t kMostPermutedLoops = 3;
constexpr int kMostColours = 4;

Permutation unchanged(size_t rank) {
  Permutation permutation(rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  return permutation;
}

Permutation reversed(size_t rank) {
  const Permutation forwards = unchanged(rank);
  return {forwards.rbegin(), forwards.rend()};
}

void permute(Prdg& graph, size_t number, const Permutation& permutation) {
  Node& node = graph.nodes[number];
  std::vector<Counter> counters;
  for (const size_t from : permutation) counters.push_back(node.counters[from]);
  reindex(graph, number, pick(permutation.size(), permutation).as_map(), counters);
  if (node.stream)
    node.stream->order = node.stream->order == StreamOrder::Rows ? StreamOrder::Columns : StreamOrder::Rows;
}

std::optional<StreamOrder> pinned_order(const Kernel& kernel, const Node& node, const PinnedOrders& pinned) {
  if (!node.stream) return std::nullopt;
  for (const Binding& binding : node.kind == NodeKind::Source ? kernel.arguments : kernel.results) {
    const bool is_this = binding.array == node.stream->array || binding.imaginary == node.stream->array;
    if (is_this && pinned.contains(binding.name)) return pinned.at(binding.name);
  }
  return std::nullopt;
}

// Whether the node streams an H x W x C image with few colours by columns, and so one whole plane after
// another.
bool has_colour_planes(const Node& node) {
  if (node.kind != NodeKind::Source || node.stream->order != StreamOrder::Columns ||
      rank_of(node.domain) != 3)
    return false;
  return greatest_of(node.domain, 0).le(kMostColours);
}

// A greedy choice: fixes ("settles") the order of one node after another, to suit its settled neighbours.
class OrderChooser {
 public:
  OrderChooser(Prdg& graph, const PinnedOrders& pinned) : graph_(graph), edges_of_(graph.nodes.size()) {
    for (size_t number = 0; number < graph.edges.size(); ++number) {
      edges_of_[graph.edges[number].producer].push_back(number);
      if (!graph.edges[number].is_self()) edges_of_[graph.edges[number].consumer].push_back(number);
    }
    const Components components = strong_components(graph.nodes.size(), arcs_of(graph.edges));
    for (size_t number = 0; number < graph.nodes.size(); ++number) {
      const Node& node = graph.nodes[number];
      const bool has_recurrence = std::any_of(edges_of_[number].begin(), edges_of_[number].end(),
                                              [&](size_t edge) { return graph.edges[edge].is_self(); });
      is_settled_.push_back(rank_of(node.domain) < 2 || components.is_in_cycle(number) ||
                            !node.calls.empty() || (has_recurrence && node.implicit_rank == 0) ||
                            pinned_order(graph.kernel, node, pinned));
    }
  }

  void choose() {
    while (const std::optional<size_t> node = most_urgent()) {
      Permutation best = unchanged(rank_of(graph_.nodes[*node].domain));
      // A node that no neighbour constrains goes row by row, as video does.
      const Node& chosen = graph_.nodes[*node];
      const bool is_free =
          (is_stream(chosen) ? has_colour_planes(chosen) : chosen.implicit_rank == best.size()) &&
          !has_leader(*node);
      if (is_free && cost(*node, reversed(best.size()))) best = reversed(best.size());
      size_t least = *cost(*node, best);
      for (const Permutation& candidate : alternatives(graph_.nodes[*node])) {
        const std::optional<size_t> disorder = least == 0 ? std::nullopt : cost(*node, candidate);
        if (disorder && *disorder < least) std::tie(best, least) = std::pair(candidate, *disorder);
      }
      if (!std::is_sorted(best.begin(), best.end())) permute(graph_, *node, best);
      is_settled_[*node] = true;
    }
  }

 private:
  size_t other_end(size_t edge, size_t node) const {
    return graph_.edges[edge].producer == node ? graph_.edges[edge].consumer : graph_.edges[edge].producer;
  }

  bool has_leader(size_t node) const {
    return std::any_of(edges_of_[node].begin(), edges_of_[node].end(), [&](size_t edge) {
      const size_t other = other_end(edge, node);
      return is_settled_[other] && rank_of(graph_.nodes[other].domain) >= 2;
    });
  }

  // Whether a stream should choose later: both orders cost it the same so far, and it has an edge to another
  // unsettled stream, as for a copied border.
  bool can_defer(size_t stream) const {
    const bool meets_stream =
        std::any_of(edges_of_[stream].begin(), edges_of_[stream].end(), [&](size_t edge) {
          const size_t other = other_end(edge, stream);
          return !is_settled_[other] && is_stream(graph_.nodes[other]);
        });
    const size_t rank = rank_of(graph_.nodes[stream].domain);
    return meets_stream && cost(stream, unchanged(rank)) == cost(stream, reversed(rank));
  }

  // The node to settle next. Nodes beside a settled one come first, statements before streams, since a stream
  // can take either order. If there are none, start from a colour image's source, then from loops that the
  // user wrote, then from whole-array statements.
  std::optional<size_t> most_urgent() const {
    std::optional<size_t> chosen;
    int highest = -1;
    for (size_t number = 0; number < graph_.nodes.size(); ++number) {
      if (is_settled_[number]) continue;
      const Node& node = graph_.nodes[number];
      const bool is_led = has_leader(number);
      const int unled = has_colour_planes(node) ? 3 : is_stream(node) ? 0 : node.implicit_rank < 2 ? 2 : 1;
      const int urgency = !is_led ? unled : !is_stream(node) ? 6 : can_defer(number) ? 4 : 5;
      if (urgency > highest) std::tie(chosen, highest) = std::pair(number, urgency);
    }
    return chosen;
  }

  static std::vector<Permutation> alternatives(const Node& node) {
    const size_t rank = rank_of(node.domain);
    std::vector<Permutation> all = {reversed(rank)};
    Permutation permutation = unchanged(rank);
    const auto first_moved = permutation.end() - static_cast<ptrdiff_t>(std::min(rank, kMostPermutedLoops));
    while (!is_stream(node) && std::next_permutation(first_moved, permutation.end())) {
      if (permutation != all[0]) all.push_back(permutation);
    }
    return all;
  }

  // The reordering memory that the node's edges to settled nodes would need in this order. Nothing if the
  // node's own dependences forbid the order.
  std::optional<size_t> cost(size_t node, const Permutation& permutation) const {
    const isl::map renaming = pick(permutation.size(), permutation).as_map();
    size_t total = 0;
    for (const size_t number : edges_of_[node]) {
      const Edge& edge = graph_.edges[number];
      if (!edge.is_self() && is_intricate(edge.mapping)) continue;
      isl::map mapping = edge.consumer == node ? edge.mapping.apply_domain(renaming) : edge.mapping;
      if (edge.producer == node) mapping = mapping.apply_range(renaming);
      if (edge.is_self() && !mapping.reverse().is_subset(lex_before(permutation.size()))) return std::nullopt;
      if ((!edge.is_self() && !is_settled_[other_end(number, node)]) || is_in_order(mapping)) continue;
      // Only each token's first read counts. The reuse pass serves repeated reads cheaply.
      const isl::map first_reads = mapping.reverse().lexmin().reverse();
      total += static_cast<size_t>(is_in_order(first_reads) ? 1 : 1 + typical_window(first_reads));
    }
    return total;
  }

  Prdg& graph_;
  std::vector<std::vector<size_t>> edges_of_;
  std::vector<bool> is_settled_;
};

}  // namespace

void pin_stream_orders(Prdg& graph, const PinnedOrders& pinned) {
  for (const auto& [name, order] : pinned) {
    const auto is_it = [&name = name](const Binding& binding) { return binding.name == name; };
    const Kernel& kernel = graph.kernel;
    if (std::none_of(kernel.arguments.begin(), kernel.arguments.end(), is_it) &&
        std::none_of(kernel.results.begin(), kernel.results.end(), is_it)) {
      throw UserError(
          "no-such-name", kernel.location,
          fmt::format("--order names {}, which is not an argument or a result of {}", name, kernel.name));
    }
  }
  for (size_t number = 0; number < graph.nodes.size(); ++number) {
    const Node& node = graph.nodes[number];
    const std::optional<StreamOrder> order = pinned_order(graph.kernel, node, pinned);
    if (order && order != node.stream->order) permute(graph, number, reversed(rank_of(node.domain)));
  }
}

void follow_neighbours(Prdg& graph, const PinnedOrders& pinned) { OrderChooser(graph, pinned).choose(); }

}  // namespace kpnc
