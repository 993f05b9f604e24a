#include "analysis/sizing.hpp"

#include <algorithm>
#include <set>

#include "analysis/affine.hpp"
#include "analysis/graph.hpp"
#include "analysis/token_box.hpp"
#include "model/loop_nest.hpp"

namespace kpnc {
namespace {

// Past these, a channel gets room for all its tokens, which is always safe.
constexpr unsigned long kScheduleBudgetPerEdge = 1'000'000;
constexpr unsigned long kSpanBudget = 3'000'000;

// Read -> the tokens that are written before it, in the order that the channel is sized for.
using WrittenBefore = std::optional<isl::map>;

WrittenBefore by_schedule(const Edge& edge, const FusedSchedule& schedule) {
  const isl::map reading = schedule.at(edge.consumer).intersect_domain(edge.mapping.domain());
  const isl::map writing = schedule.at(edge.producer).intersect_domain(edge.mapping.range());
  return own(isl_map_lex_gt_map(reading.copy(), writing.copy()));
}

// The producer writes a token only when it is needed.
WrittenBefore on_demand(const Edge& edge) {
  return lex_before_or_same(edge.mapping.domain_tuple_dim()).reverse().apply_range(edge.mapping);
}

std::optional<FusedSchedule> schedule_block(const Prdg& graph, const std::vector<size_t>& block) {
  std::set<size_t> nodes;
  for (const size_t edge : block) nodes.insert({graph.edges[edge].producer, graph.edges[edge].consumer});
  const auto fuse = [&] { return fuse_schedules(graph, {nodes.begin(), nodes.end()}); };
  return within_budget(kScheduleBudgetPerEdge * block.size(), fuse).value_or(std::nullopt);
}

std::vector<WrittenBefore> orders_of_edges(const Prdg& graph, const std::optional<FusedSchedule>& whole) {
  std::vector<WrittenBefore> orders(graph.edges.size());
  for (size_t number = 0; number < orders.size(); ++number) {
    const Edge& edge = graph.edges[number];
    if (edge.is_self()) orders[number] = lex_before(edge.mapping.domain_tuple_dim()).reverse();
  }
  for (const std::vector<size_t>& block : biconnected_blocks(graph.nodes.size(), arcs_of(graph.edges))) {
    if (block.size() == 1 && !whole) {
      orders[block[0]] = on_demand(graph.edges[block[0]]);
      continue;
    }
    const std::optional<FusedSchedule> own_schedule = whole ? std::nullopt : schedule_block(graph, block);
    if (!whole && !own_schedule) continue;
    for (const size_t edge : block)
      orders[edge] = by_schedule(graph.edges[edge], whole ? *whole : *own_schedule);
  }
  return orders;
}

// For each edge, the places that it needs beyond the least for its ends to fire every cycle. A token
// takes a cycle over each channel, so a short cut must hold what is under way on the longer path.
std::vector<int64_t> slack_of_edges(const Prdg& graph) {
  std::vector<int64_t> slack =
      crossing_times(graph.nodes.size(), arcs_of(graph.edges), std::vector<int64_t>(graph.edges.size(), 1));
  for (size_t number = 0; number < slack.size(); ++number) {
    if (graph.edges[number].is_self()) slack[number] = 0;
  }
  return slack;
}

isl::pw_multi_aff oldest_token_read_later(const isl::map& mapping) {
  return lex_before(mapping.domain_tuple_dim())
      .intersect_domain(mapping.domain())
      .apply_range(mapping)
      .lexmin_pw_multi_aff()
      .coalesce();
}

// For a FIFO whose tokens are not one convex set, such as the border of an image: the sum over its parts.
std::optional<TokenCount> count_by_parts(const isl::set& tokens, const isl::map& together) {
  if (tokens.n_basic_set() == 1) return std::nullopt;
  TokenCount sum{constant_aff(0)};
  for (const isl::set part : basic_sets(tokens)) {
    const TokenCount span =
        longest_span(box_around(part), together.intersect_domain(part).intersect_range(part));
    // A part may be empty at some sizes, where its formula must take nothing from the others.
    if (span.products != 0) return std::nullopt;
    sum.affine = sum.affine.add(
        simple_upper_bound(span.affine.max(constant_aff(0)).intersect_params(tokens.params())));
  }
  return sum;
}

TokenCount tighter(const TokenCount& whole, const std::optional<TokenCount>& by_parts) {
  const bool is_less = by_parts && (whole.products != 0 || whole.affine.lt_set(by_parts->affine).is_empty());
  return is_less ? *by_parts : whole;
}

void size_channel(Channel& channel, const WrittenBefore& written_before, int64_t slack,
                  const isl::set& context) {
  const isl::set tokens = channel.mapping.range().coalesce();
  const TokenBox box = box_around(tokens);
  std::optional<TokenCount> least;
  if (written_before) {
    least = within_budget(kSpanBudget, [&] {
      const isl::map together =
          channel.mapping.reverse().apply_range(*written_before).intersect_range(tokens);
      const isl::map forwards = together.intersect(lex_before_or_same(rank_of(tokens)));
      const TokenCount whole = longest_span(box, forwards);
      return channel.classification.is_in_order ? tighter(whole, count_by_parts(tokens, forwards)) : whole;
    });
  }
  if (!channel.classification.is_in_order) {
    std::optional<isl::pw_multi_aff> oldest =
        within_budget(kSpanBudget, [&] { return oldest_token_read_later(channel.mapping); });
    if (!oldest) {
      // The window stays on the first token until the end.
      const isl::set reads = channel.mapping.domain();
      oldest = tokens.lexmin_pw_multi_aff()
                   .insert_domain(reads.space())
                   .intersect_domain(reads.subtract(reads.lexmax()));
      least.reset();
    }
    channel.window = Window{box.cell, box.extents, *oldest};
  }
  // A FIFO has no places for the empty cells of its box.
  const std::optional<int64_t> exact = channel.window ? std::nullopt : count_points(tokens);
  const IndexExpr most = exact ? IndexExpr(*exact) : cell_count(box).in(context);
  channel.min_size = least ? least->in(context) : most;
  if (channel.min_size.constant() && exact) channel.min_size = min(channel.min_size, most);
  channel.size = channel.min_size;
  if (channel.min_size == most) return;
  // The reader of a reordering memory takes a window's tokens while the writer fills the next one.
  const bool is_double = channel.window && !channel.is_self();
  channel.size = (is_double ? least->doubled() : *least).plus(slack).in(context);
  // Room for every token is enough. A symbolic size only says so where it may matter much.
  if (is_double || (most.constant() && channel.size.constant())) channel.size = min(channel.size, most);
}

}  // namespace

void size_channels(const Prdg& graph, std::vector<Channel>& channels,
                   const std::optional<FusedSchedule>& whole) {
  const std::vector<WrittenBefore> orders = orders_of_edges(graph, whole);
  const std::vector<int64_t> slack = slack_of_edges(graph);
  for (size_t number = 0; number < channels.size(); ++number) {
    size_channel(channels[number], orders[number], slack[number], graph.kernel.context);
  }
}

}  // namespace kpnc
