#include "transform/network/borders.hpp"

#include <algorithm>
#include <set>

#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {
namespace {

struct Output {
  size_t node;
  size_t value;

  bool feeds(const Edge& edge) const { return edge.producer == node && edge.value == value; }
  auto operator<=>(const Output&) const = default;
};

// An operand that comes from `interior` in most firings, and from `outside` along a border.
struct Border {
  size_t interior_edge;
  size_t border_edge;
  isl::map detour;  // Reading firing -> the new firing of the interior's node that will pass the token on
};

std::vector<Border> find_borders(const Prdg& graph, Output interior, Output outside) {
  std::vector<Border> borders;
  for (const size_t inner :
       edges_where(graph, [&](const Edge& edge) { return interior.feeds(edge) && !edge.is_self(); })) {
    const Edge& main = graph.edges[inner];
    const auto is_beside = [&](const Edge& edge) {
      return outside.feeds(edge) && edge.consumer == main.consumer && edge.operand == main.operand;
    };
    for (const size_t outer : edges_where(graph, is_beside)) {
      const isl::set reads = graph.edges[outer].mapping.domain();
      const bool is_taken = std::any_of(borders.begin(), borders.end(),
                                        [&](const Border& other) { return other.border_edge == outer; });
      if (is_taken || is_intricate(main.mapping) ||
          dimension_of(reads) >= dimension_of(main.mapping.domain()))
        continue;
      borders.push_back(
          {inner, outer, affine_pieces(main.mapping)[0].function.as_map().intersect_domain(reads)});
    }
  }
  return borders;
}

// Makes downstream nodes that read the same border from `outside` read it from `interior`, so that a later
// stencil can pass it on in turn.
void redirect_later_borders(Prdg& graph, Output interior, Output outside, const isl::map& passed) {
  std::vector<Arc> arcs;
  for (const size_t edge : edges_where(graph, [](const Edge&) { return true; }))
    arcs.push_back({graph.edges[edge].producer, graph.edges[edge].consumer});
  std::vector<bool> later = reachable_from(interior.node, graph.nodes.size(), arcs);
  later[interior.node] = false;
  const isl::set passed_tokens = passed.range();
  const size_t passed_dimension = dimension_of(passed_tokens);
  for (const size_t number :
       edges_where(graph, [&](const Edge& edge) { return outside.feeds(edge) && later[edge.consumer]; })) {
    Edge edge = graph.edges[number];
    const isl::set tokens = edge.mapping.range();
    if (!tokens.is_subset(passed_tokens) && dimension_of(tokens) > passed_dimension) continue;
    const isl::map detour = edge.mapping.apply_range(passed.reverse());
    graph.edges[number].mapping = without_reads(edge.mapping, detour.domain());
    std::tie(edge.producer, edge.value) = std::pair(interior.node, interior.value);
    add_like(graph, edge, {detour});
  }
}

void route(Prdg& graph, Output interior, Output outside) {
  const std::vector<Border> borders = find_borders(graph, interior, outside);
  if (borders.empty()) return;
  isl::map passed = isl::map::empty(
      borders[0].detour.reverse().apply_range(graph.edges[borders[0].border_edge].mapping).space());
  for (const Border& border : borders) {
    passed =
        passed.unite(border.detour.reverse().apply_range(graph.edges[border.border_edge].mapping)).coalesce();
  }
  Node& node = graph.nodes[interior.node];
  const isl::set domain = lattice_hull(node.domain.unite(passed.domain()).coalesce());
  if (!passed.is_single_valued() || !passed.domain().is_disjoint(node.domain) ||
      dimension_of(domain) > dimension_of(node.domain))
    return;

  widen(node, domain);
  Edge arrival = graph.edges[borders[0].border_edge];
  std::tie(arrival.consumer, arrival.operand) = std::pair(interior.node, node.operands.size());
  ExprPtr& value = node.values[interior.value];
  node.operands.push_back(value->type);
  value =
      make_op(Op::Select,
              {add_test(node, passed.domain()), make_leaf(Op::Operand, value->type, arrival.operand), value},
              node.location);
  // On the border, the label's subscripts follow the same formula as in the interior.
  if (std::optional<Access>& label = node.labels[interior.value]) {
    label->element =
        label->element.union_add(isl::pw_multi_aff(affine_pieces(label->element.as_map())[0].function)
                                     .subtract_domain(label->element.domain()));
  }
  for (const Border& border : borders) {
    Edge& main = graph.edges[border.interior_edge];
    main.mapping = main.mapping.unite(border.detour).coalesce();
    cut(graph.edges[border.border_edge]);
  }
  add_like(graph, arrival, split_into_pieces(passed));
  if (passed.is_injective()) redirect_later_borders(graph, interior, outside, passed);
}

}  // namespace

void route_borders(Prdg& graph) {
  const Components components = strong_components(graph.nodes.size(), arcs_of(graph.edges));
  for (const std::vector<size_t>& members : components.members) {
    const size_t node = members[0];
    if (members.size() > 1 || is_stream(graph.nodes[node]) ||
        has_foreign_call(graph.kernel, graph.nodes[node]))
      continue;
    std::set<Output> inputs;
    for (const size_t edge : edges_where(
             graph, [&](const Edge& arrival) { return arrival.consumer == node && !arrival.is_self(); })) {
      inputs.insert({graph.edges[edge].producer, graph.edges[edge].value});
    }
    for (size_t value = 0; value < graph.nodes[node].values.size(); ++value) {
      for (const Output outside : inputs) route(graph, {node, value}, outside);
    }
    std::erase_if(graph.edges, [](const Edge& edge) { return edge.mapping.n_basic_map() == 0; });
  }
  tidy(graph);
}

}  // namespace kpnc
