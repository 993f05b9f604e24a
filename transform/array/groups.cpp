#include "transform/array/groups.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/dependences/distance.hpp"
#include "analysis/math/graph.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc::array_plan {
namespace {

using Permutation = std::vector<size_t>;  // New coordinate k is old coordinate [k].

constexpr size_t kMostPermutedLoops = 5;

Permutation unchanged(size_t rank) {
  Permutation permutation(rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  return permutation;
}

template <typename Item>
std::vector<Item> picked(const std::vector<Item>& items, const Permutation& picks) {
  std::vector<Item> chosen;
  for (const size_t at : picks) chosen.push_back(items[at]);
  return chosen;
}

class Grouper {
 public:
  Grouper(Prdg& graph, const std::vector<Group>& nests, const PinnedOrders& pinned)
      : graph_(graph), pinned_(pinned), stage_of_(graph.nodes.size(), kNone), loops_(graph.nodes.size()) {
    for (const Group& nest : nests) add_stage({nest, true});
    for (size_t node = 0; node < graph.nodes.size(); ++node) {
      const auto is_use = [&](const Edge& edge) {
        return edge.producer == node && !is_constant(graph, edge);
      };
      if (stage_of_[node] != kNone ||
          !(is_stream(graph.nodes[node]) || std::ranges::any_of(graph.edges, is_use)))
        continue;
      drop_idle_loops(node);
      add_stage({{node}});
    }
  }

  std::vector<StageNodes> group() && {
    for (size_t edge = 0; edge < graph_.edges.size(); ++edge) try_to_join(edge);
    std::vector<StageNodes> ordered;
    for (const Group& members : strong_components(stages_.size(), arcs_between_stages()).members) {
      ensure(members.size() == 1, "no cycle leads through two stages");
      StageNodes& stage = stages_[members[0]];
      if (stage.nodes.empty()) continue;
      settle_streams(stage.nodes);
      ordered.push_back({in_firing_order(stage.nodes), stage.is_array});
    }
    return ordered;
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  void add_stage(StageNodes stage) {
    const isl::set firings = firings_of(graph_, stage.nodes);
    Distance shift;
    while (shift.size() < rank_of(firings)) shift.push_back(-to_int(least_of(firings, shift.size())));
    for (const size_t node : stage.nodes) {
      reindex(graph_, node, translation(shift).as_map(), graph_.nodes[node].counters);
      stage_of_[node] = stages_.size();
      loops_[node] = unchanged(shift.size());
    }
    stages_.push_back(std::move(stage));
  }

  // Drops the loops whose counter is a function of the other counters.
  void drop_idle_loops(size_t node) {
    const isl::set domain = graph_.nodes[node].domain;
    Permutation kept = unchanged(rank_of(domain));
    for (size_t loop = kept.size(); loop-- > 0;) {
      Permutation fewer = kept;
      std::erase(fewer, loop);
      if (pick(rank_of(domain), fewer).as_map().intersect_domain(domain).is_injective()) kept = fewer;
    }
    reindex(graph_, node, pick(rank_of(domain), kept).as_map(), picked(graph_.nodes[node].counters, kept));
  }

  void permute(const Group& nodes, const Permutation& permutation) {
    for (const size_t node : nodes) {
      reindex(graph_, node, pick(permutation.size(), permutation).as_map(),
              picked(graph_.nodes[node].counters, permutation));
      loops_[node] = picked(loops_[node], permutation);
    }
  }

  std::vector<Arc> arcs_between_stages() const {
    std::vector<Arc> arcs;
    for (const Edge& edge : graph_.edges) {
      if (!is_constant(graph_, edge) && stage_of_[edge.producer] != stage_of_[edge.consumer])
        arcs.push_back({stage_of_[edge.producer], stage_of_[edge.consumer]});
    }
    return arcs;
  }

  bool is_pinned(const Node& node) const {
    const Binding* binding = binding_of(graph_.kernel, node.stream->array, node.kind == NodeKind::Sink);
    return binding != nullptr && pinned_.contains(binding->name);
  }

  // A loop order in which every stream of the nodes goes by rows or by columns, and as --order says if it is
  // pinned.
  std::optional<Permutation> order_for(const Group& nodes, const std::vector<Permutation>& loops) const {
    const auto first =
        std::ranges::find_if(nodes, [&](size_t node) { return is_stream(graph_.nodes[node]); });
    Permutation order = unchanged(loops[nodes[0]].size());
    if (first == nodes.end()) return order;
    std::ranges::sort(order, {}, [&](size_t loop) { return loops[*first][loop]; });
    const auto suits = [&](size_t node) {
      if (!is_stream(graph_.nodes[node])) return true;
      const Permutation own_loops = picked(loops[node], order);
      return std::ranges::is_sorted(own_loops) ||
             (!is_pinned(graph_.nodes[node]) && std::ranges::is_sorted(own_loops, std::greater()));
    };
    if (std::ranges::all_of(nodes, suits)) return order;
    std::ranges::reverse(order);
    return std::ranges::all_of(nodes, suits) ? std::optional(order) : std::nullopt;
  }

  // Fuses the two streaming stages at the ends of the edge, if some permutation of the loops makes every edge
  // between them an identity.
  void try_to_join(size_t number) {
    if (is_constant(graph_, graph_.edges[number])) return;
    const size_t from = stage_of_[graph_.edges[number].producer],
                 to = stage_of_[graph_.edges[number].consumer];
    if (from == to || stages_[from].is_array || stages_[to].is_array) return;
    const std::vector<int64_t> theirs = extents_from_zero(firings_of(graph_, stages_[from].nodes)),
                               mine = extents_from_zero(firings_of(graph_, stages_[to].nodes));
    if (theirs.size() != mine.size() || mine.size() > kMostPermutedLoops) return;
    std::vector<Arc> detours = arcs_between_stages();
    std::erase_if(detours, [&](const Arc& arc) { return arc.from == from && arc.to == to; });
    if (reachable_from(from, stages_.size(), detours)[to]) return;
    Group both = stages_[from].nodes;
    both.insert(both.end(), stages_[to].nodes.begin(), stages_[to].nodes.end());
    Permutation permutation = unchanged(mine.size());
    do {
      const auto agrees = [&](const Edge& edge) {
        return is_constant(graph_, edge) || stage_of_[edge.producer] != from ||
               stage_of_[edge.consumer] != to ||
               edge.mapping.is_subset(pick(mine.size(), permutation).as_map());
      };
      if (picked(mine, permutation) != theirs || !std::ranges::all_of(graph_.edges, agrees)) continue;
      std::vector<Permutation> loops = loops_;
      for (const size_t node : stages_[to].nodes) loops[node] = picked(loops[node], permutation);
      if (!order_for(both, loops)) continue;
      permute(stages_[to].nodes, permutation);
      for (const size_t node : both) stage_of_[node] = from;
      stages_[from].nodes = both;
      return stages_[to].nodes.clear();
    } while (std::next_permutation(permutation.begin(), permutation.end()));
  }

  void settle_streams(const Group& nodes) {
    permute(nodes, *order_for(nodes, loops_));
    for (const size_t node : nodes) {
      std::optional<Stream>& stream = graph_.nodes[node].stream;
      if (stream && !std::ranges::is_sorted(loops_[node]))
        stream->order = stream->order == StreamOrder::Rows ? StreamOrder::Columns : StreamOrder::Rows;
    }
  }

  Group in_firing_order(const Group& nodes) const {
    std::vector<Arc> arcs;
    for (const Edge& edge : graph_.edges) {
      if (!is_constant(graph_, edge) && stage_of_[edge.producer] == stage_of_[edge.consumer] &&
          is_zero(*uniform_distance(edge.mapping)))
        arcs.push_back({edge.producer, edge.consumer});
    }
    Group ordered;
    for (const Group& members : strong_components(graph_.nodes.size(), arcs).members) {
      if (std::ranges::count(nodes, members[0]) == 0) continue;
      if (members.size() > 1)
        throw UserError("no-array", graph_.nodes[members[0]].location,
                        "the statements of this recurrence fit no single order");
      ordered.push_back(members[0]);
    }
    return ordered;
  }

  Prdg& graph_;
  const PinnedOrders& pinned_;
  std::vector<StageNodes> stages_;
  std::vector<size_t> stage_of_;
  std::vector<Permutation> loops_;  // By node: the original loop that each coordinate now is.
};

}  // namespace

std::vector<int64_t> extents_from_zero(const isl::set& set) {
  std::vector<int64_t> extents;
  while (extents.size() < rank_of(set)) extents.push_back(to_int(greatest_of(set, extents.size())) + 1);
  return extents;
}

isl::set firings_of(const Prdg& graph, const Group& nodes) {
  isl::set all = graph.nodes[nodes[0]].domain;
  for (const size_t node : nodes) all = all.unite(graph.nodes[node].domain);
  return all.coalesce();
}

std::vector<StageNodes> group_stages(Prdg& graph, const std::vector<Group>& nests,
                                     const PinnedOrders& pinned) {
  return Grouper(graph, nests, pinned).group();
}

}  // namespace kpnc::array_plan
