#include "analysis/channels/sizing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/channels/token_box.hpp"
#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "model/program/context.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc {
namespace {

// If an analysis needs more isl operations, the channel gets room for all its tokens, which is always safe.
constexpr unsigned long kScheduleBudgetPerEdge = 200'000;
constexpr unsigned long kSpanBudget = 500'000;

// The order of reads and writes that a channel is sized for.
struct Interleaving {
  bool is_on_demand = false;  // The producer writes a token only when it is needed.
  // Otherwise, if it is known: read -> the writes that come before it.
  std::optional<isl::map> written_before;
};

isl::map written_before(const Edge& edge, const FusedSchedule& schedule) {
  return own(isl_map_lex_gt_map(schedule.at(edge.consumer).copy(), schedule.at(edge.producer).copy()));
}

std::optional<FusedSchedule> schedule_block(const Prdg& graph, const std::vector<size_t>& block) {
  std::set<size_t> nodes;
  for (const size_t edge : block) nodes.insert({graph.edges[edge].producer, graph.edges[edge].consumer});
  const auto fuse = [&] { return fuse_schedules(graph, {nodes.begin(), nodes.end()}); };
  return within_budget(kScheduleBudgetPerEdge * block.size(), fuse);
}

std::vector<Interleaving> orders_of_edges(const Prdg& graph, const std::optional<FusedSchedule>& whole) {
  std::vector<Interleaving> orders(graph.edges.size());
  for (size_t number = 0; number < orders.size(); ++number) {
    const Edge& edge = graph.edges[number];
    if (edge.is_self()) orders[number].written_before = lex_before(edge.mapping.domain_tuple_dim()).reverse();
  }
  for (const std::vector<size_t>& block : biconnected_blocks(graph.nodes.size(), arcs_of(graph.edges))) {
    if (block.size() == 1 && !whole) {
      orders[block[0]].is_on_demand = true;
      continue;
    }
    const std::optional<FusedSchedule> own_schedule = whole ? std::nullopt : schedule_block(graph, block);
    if (!whole && !own_schedule) continue;
    for (const size_t edge : block)
      orders[edge].written_before = written_before(graph.edges[edge], whole ? *whole : *own_schedule);
  }
  return orders;
}

// For each edge, the extra places that let both ends fire every cycle. A token takes a cycle over each
// channel, so where two paths part and meet again, the shorter must hold what is in flight on the longer.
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

Window window_over(const isl::map& mapping, const TokenBox& box, const isl::set& context) {
  const auto from_first_to_last = [&] {
    const isl::set tokens = mapping.range();
    return Window{box.cell, box.extents, tokens.apply(box.cell.as_map()).lexmin_pw_multi_aff(),
                  tokens.intersect_params(context).lexmax_pw_multi_aff()};
  };
  const std::optional<Window> sliding = within_budget(kSpanBudget, [&] {
    Window window = from_first_to_last();
    window.oldest_after = oldest_token_read_later(mapping);
    return window;
  });
  if (sliding) return *sliding;
  if (parameter_names(mapping.wrap()).empty()) return from_first_to_last();
  return {box.cell, box.extents, isl::multi_aff::zero(tuple_space(box.extents.size()))};
}

// For a FIFO whose tokens are not one convex set, such as the border of an image: a bound as the sum over the
// convex parts.
std::optional<TokenCount> count_by_parts(const isl::set& tokens, const isl::map& together) {
  if (tokens.n_basic_set() == 1) return std::nullopt;
  TokenCount sum{constant_aff(0)};
  for (const isl::set part : basic_sets(tokens)) {
    const TokenCount span =
        longest_span(box_around(part), together.intersect_domain(part).intersect_range(part));
    // A part may be empty at some sizes. Its formula may be negative there, and must not reduce the sum.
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

// The most tokens, or cells of a window, that are in use at once.
TokenCount most_live(const isl::map& mapping, const TokenBox& box, const Interleaving& order, bool is_fifo) {
  if (order.is_on_demand && is_fifo) return {constant_aff(1)};
  const isl::set tokens = mapping.range().coalesce();
  const isl::map before = order.is_on_demand
                              ? lex_before_or_same(mapping.domain_tuple_dim()).reverse().apply_range(mapping)
                              : *order.written_before;
  const isl::map together = mapping.reverse()
                                .apply_range(before.intersect_range(tokens))
                                .intersect(lex_before_or_same(rank_of(tokens)));
  const TokenCount whole = longest_span(box, together);
  return is_fifo ? tighter(whole, count_by_parts(tokens, together)) : whole;
}

// Whether just one end of the edge is striped along an outer loop, and so handles several image rows at once.
bool gathers_rows(const Prdg& graph, const Edge& edge) {
  const auto stripes_rows = [](const Node& node) {
    return node.striping.factor > 1 && node.striping.loop + 1 < rank_of(node.domain);
  };
  return stripes_rows(graph.nodes[edge.producer]) != stripes_rows(graph.nodes[edge.consumer]);
}

void size_channel(const Prdg& graph, Channel& channel, const Interleaving& order, int64_t slack) {
  const isl::set& context = graph.kernel.context;
  const bool is_fifo = channel.classification.is_in_order;
  // A FIFO may be sized for a superset of its tokens. A window's addresses must be exact.
  const isl::map mapping = is_fifo ? simple_superset(channel.mapping) : channel.mapping;
  const isl::set tokens = mapping.range().coalesce();
  const TokenBox box = box_around(simple_superset(mapping).range().coalesce());
  if (!is_fifo) channel.window = window_over(mapping, box, context);
  std::optional<TokenCount> least;
  if ((order.is_on_demand || order.written_before) && (is_fifo || channel.window->oldest_after))
    least = within_budget(kSpanBudget, [&] { return most_live(mapping, box, order, is_fifo); });
  // A FIFO never needs more places than it has tokens, which may be fewer than the cells of their box.
  const std::optional<int64_t> exact = channel.window ? std::nullopt : count_points(tokens);
  const IndexExpr most = exact ? IndexExpr(*exact) : cell_count(box).in(context);
  channel.min_size = least ? least->in(context) : most;
  if (channel.min_size.constant() && exact) channel.min_size = min(channel.min_size, most);
  channel.size = channel.min_size;
  if (channel.min_size == most) return;
  // Double buffering: the reader of a reordering memory works on one window while the writer fills the next.
  // The same goes for the rows of a stripe.
  const bool is_double = (channel.window && !channel.is_self()) || gathers_rows(graph, channel);
  channel.size = (is_double ? least->doubled() : *least).plus(slack).in(context);
  // Room for every token is always enough. To keep formulas short, a symbolic size gets this cap only if it
  // was doubled.
  if (is_double || (most.constant() && channel.size.constant())) channel.size = min(channel.size, most);
}

// Where a stripe of rows meets a node that takes one row after another, the last row's channel is safe with
// one place. But that node would then go at the pace of a single lane. So the channels of all rows get the
// same room.
void level_rows(const Prdg& graph, std::vector<Channel>& channels) {
  const auto read_of = [](const Channel& channel) {
    return std::tuple(channel.producer, channel.consumer, channel.read_at.line, channel.read_at.column);
  };
  std::vector<Channel*> rows;
  std::map<std::tuple<size_t, size_t, int, int>, int64_t> largest;
  for (Channel& channel : channels) {
    if (!gathers_rows(graph, channel) || channel.window || !channel.size.constant()) continue;
    rows.push_back(&channel);
    largest[read_of(channel)] = std::max(largest[read_of(channel)], channel.min_size.constant().value_or(0));
  }
  for (Channel* row : rows) {
    const int64_t tokens = count_points(row->mapping.range()).value_or(INT64_MAX);
    row->size = max(row->size, std::min(largest[read_of(*row)], tokens));
  }
}

}  // namespace

int64_t typical_window(const isl::map& mapping) {
  const isl::map fixed = fix_parameters(mapping, typical_sizes(mapping.domain().params()));
  return most_live(fixed, box_around(fixed.range()), {.is_on_demand = true}, false)
      .in(all_parameters())
      .value;
}

void size_channels(const Prdg& graph, std::vector<Channel>& channels,
                   const std::optional<FusedSchedule>& whole) {
  const std::vector<Interleaving> orders = orders_of_edges(graph, whole);
  const std::vector<int64_t> slack = slack_of_edges(graph);
  for (size_t number = 0; number < channels.size(); ++number) {
    limit_analysis(channels[number].read_at,
                   [&] { size_channel(graph, channels[number], orders[number], slack[number]); });
  }
  level_rows(graph, channels);
}

}  // namespace kpnc
