#include "transform/network/taps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/channels/classify.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/stencil.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {
namespace {

constexpr unsigned long kBudgetPerStencil = 5'000'000;

enum class Placement : uint8_t { InReader, Separate };

// One place in the window. At firing t it holds the token that was written at t - lag. The front has no lag.
struct Stage {
  isl::set tokens;
  // The first read in the source that takes this place. A place that only passes tokens on names a read that
  // it feeds.
  Location read_at;
  size_t slot = 0;  // Its operand and its value.
};
using Stages = std::map<Distance, Stage>;

// The stage that feeds this one: the nearest before it along its innermost moving coordinate. So whole lines
// are delayed once, down the window's leading edge, and each row of the window hangs off that by registers.
Distance feeder_of(const Stages& stages, Distance lag) {
  auto moving = std::find_if(lag.rbegin(), lag.rend(), [](int64_t step) { return step != 0; });
  int64_t nearest = 0;
  const int64_t own = *moving;
  const auto at = static_cast<size_t>(lag.rend() - moving - 1);
  for (const auto& [other, stage] : stages) {
    lag[at] = other[at];
    if (other == lag && other[at] < own) nearest = other[at];
  }
  lag[at] = nearest;
  return lag;
}

bool comes_before(const Location& a, const Location& b) {
  return std::tie(a.line, a.column) < std::tie(b.line, b.column);
}

Stages stages_of(const Prdg& graph, const std::vector<Stencil>& stencils, const isl::set& written) {
  Stages stages;
  const auto need = [&](const Distance& lag, const isl::set& tokens) -> Stage& {
    const auto [stage, is_new] = stages.try_emplace(lag, Stage{tokens});
    if (!is_new) stage->second.tokens = stage->second.tokens.unite(tokens).coalesce();
    return stage->second;
  };
  for (const Stencil& stencil : stencils) {
    for (const StencilRead& read : stencil.reads) {
      Location& first_read = need(read.lag, read.mapping.range()).read_at;
      const Location& read_at = graph.edges[read.edge].read_at;
      if (first_read.line == 0 || comes_before(read_at, first_read)) first_read = read_at;
      // The stages on the way to this one, which feeder_of must find.
      Distance corner = read.lag;
      for (size_t at = corner.size(); at-- > 0;) {
        corner[at] = 0;
        need(corner, isl::set::empty(written.space()));
      }
    }
  }
  // A feeder has a smaller lag than the stages that it feeds, so going backwards visits those stages first.
  for (auto stage = stages.end(); stage != stages.begin();) {
    auto& [lag, filled] = *--stage;
    // Passing on a few tokens that nobody needs keeps the conditions of the ports simple.
    filled.tokens = lattice_hull(filled.tokens).intersect(written).coalesce();
    if (is_zero(lag)) continue;
    Stage& feeder = need(feeder_of(stages, lag), filled.tokens);
    if (feeder.read_at.line == 0) feeder.read_at = filled.read_at;
  }
  size_t slot = 0;
  for (auto& [lag, stage] : stages) stage.slot = slot++;
  return stages;
}

// Adds the node and its delays, and moves the stencils' reads to it. `model` is one of the edges that they
// use.
size_t add_tap_node(Prdg& graph, const std::vector<Stencil>& stencils, const Edge& model) {
  const Node producer = graph.nodes[model.producer];
  const Type type = producer.values[model.value]->type;
  const Stages stages = stages_of(graph, stencils, producer.domain);
  const size_t number = graph.nodes.size();
  Node tap{{.name = fmt::format("{}_taps{}", producer.name, number),
            .location = model.read_at,
            .domain = isl::set::empty(producer.domain.space()),
            .counters = producer.counters}};
  tap.kind = NodeKind::Tap;
  for (const auto& [lag, stage] : stages) {
    const isl::map token_of = translation(lag).as_map().intersect_domain(stage.tokens).reverse();
    tap.domain = tap.domain.unite(token_of.domain());
    tap.operands.push_back(type);
    tap.values.push_back(make_leaf(Op::Operand, type, stage.slot, stage.read_at));
    std::optional<Access>& label = tap.labels.emplace_back(producer.labels[model.value]);
    if (label) label->element = label->element.pullback(token_of.as_pw_multi_aff());
    if (is_zero(lag)) {
      graph.edges.push_back(
          {model.producer, model.value, number, stage.slot, token_of, model.written_at, stage.read_at});
      continue;
    }
    const Distance feeder = feeder_of(stages, lag);
    graph.edges.push_back({number, stages.at(feeder).slot, number, stage.slot,
                           token_of.apply_range(translation(feeder).as_map()), model.written_at,
                           stage.read_at});
  }
  tap.domain = lattice_hull(tap.domain.coalesce());
  graph.nodes.push_back(tap);

  for (const Stencil& stencil : stencils) {
    for (const StencilRead& read : stencil.reads) {
      Edge edge = graph.edges[read.edge];
      graph.edges[read.edge].mapping = edge.mapping.subtract(read.mapping).coalesce();
      std::tie(edge.producer, edge.value) = std::pair(number, stages.at(read.lag).slot);
      add_like(graph, edge, {read.mapping.apply_range(translation(read.lag).as_map())});
    }
  }
  return number;
}

// Returns false, and changes nothing, unless the reader fires once for each step of the window's front, in
// order.
bool merge_into_reader(Prdg& graph, size_t tap, const Stencil& stencil) {
  const size_t reader = graph.edges[stencil.reads[0].edge].consumer;
  if (is_stream(graph.nodes[reader]) || has_foreign_call(graph.kernel, graph.nodes[reader])) return false;
  const isl::map front = stencil.front.as_map().intersect_domain(graph.nodes[reader].domain);
  if (!front.is_injective() || !is_in_order(front)) return false;
  reindex(graph, reader, front, graph.nodes[tap].counters);
  absorb(graph, tap, reader,
         lattice_hull(graph.nodes[tap].domain.unite(graph.nodes[reader].domain).coalesce()));
  return true;
}

// The graph with one chain for these stencils on one value, or nothing if that could deadlock.
std::optional<Prdg> with_chain(const Prdg& graph, const std::vector<Stencil>& stencils, Placement placement) {
  const Edge& model = graph.edges[stencils[0].reads[0].edge];
  Prdg tapped = graph;
  const size_t tap = add_tap_node(tapped, stencils, model);
  if (stencils.size() == 1 && placement == Placement::InReader) {
    Prdg merged = tapped;
    if (merge_into_reader(merged, tap, stencils[0]) && can_run(merged, model.consumer)) return merged;
  }
  return can_run(tapped, tap) ? std::optional(tapped) : std::nullopt;
}

void tap_value(Prdg& graph, size_t producer, size_t value, Placement placement) {
  const auto is_from_value = [&](const Edge& edge) {
    return edge.producer == producer && edge.value == value;
  };
  std::map<size_t, std::vector<size_t>> edges_by_reader;
  for (const size_t number :
       edges_where(graph, [&](const Edge& edge) { return is_from_value(edge) && !edge.is_self(); })) {
    edges_by_reader[graph.edges[number].consumer].push_back(number);
  }
  const auto add_chain = [&](const std::vector<Stencil>& stencils) {
    auto tapped = within_budget(kBudgetPerStencil, [&] { return with_chain(graph, stencils, placement); });
    if (tapped) graph = std::move(*tapped);
  };
  // A reader that has another input gets its own chain. In a shared chain, each wait for that input would
  // need a buffer at every place of the window.
  std::vector<Stencil> sharing;
  for (const auto& [reader, edges] : edges_by_reader) {
    const auto find = [&, &edges = edges] { return find_stencil(graph, edges); };
    const std::optional<Stencil> stencil = within_budget(kBudgetPerStencil, find);
    if (!stencil) continue;
    const auto is_other_input = [&, reader = reader](const Edge& edge) {
      return edge.consumer == reader && !edge.is_self() && !is_from_value(edge);
    };
    if (edges_where(graph, is_other_input).empty()) {
      sharing.push_back(*stencil);
    } else {
      add_chain({*stencil});
    }
  }
  if (!sharing.empty()) add_chain(sharing);
}

void tap_every_value(Prdg& graph, Placement placement) {
  for (size_t node = 0, count = graph.nodes.size(); node < count; ++node) {
    for (size_t value = 0; value < graph.nodes[node].values.size(); ++value)
      tap_value(graph, node, value, placement);
  }
  tidy(graph);
}

}  // namespace

void add_taps(Prdg& graph) { tap_every_value(graph, Placement::InReader); }

void add_separate_taps(Prdg& graph) { tap_every_value(graph, Placement::Separate); }

}  // namespace kpnc
