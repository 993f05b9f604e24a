#include "transform/network/graph_edit.hpp"

#include <algorithm>

#include "analysis/channels/fused_schedule.hpp"
#include "analysis/math/graph.hpp"

namespace kpnc {

ExprPtr guarded(const ExprPtr& expr, const ExprPtr& condition) {
  if (expr->op != Op::Call) return expr;
  return make_call(expr->slot, make_op(Op::And, {condition, expr->operands[0]}),
                   {expr->operands.begin() + 1, expr->operands.end()}, expr->location);
}

void widen(Node& node, const isl::set& domain) {
  const isl::set own_firings = node.domain;
  node.domain = domain;
  if (!has_call(node)) return;
  const ExprPtr is_own = add_test(node, own_firings);
  rewrite_graph(node, [&](const ExprPtr& expr) { return guarded(expr, is_own); });
}

std::vector<size_t> edges_where(const Prdg& graph, const std::function<bool(const Edge&)>& wanted) {
  std::vector<size_t> numbers;
  for (size_t number = 0; number < graph.edges.size(); ++number) {
    const Edge& edge = graph.edges[number];
    if (wanted(edge) && edge.mapping.n_basic_map() > 0) numbers.push_back(number);
  }
  return numbers;
}

void cut(Edge& edge) { edge.mapping = isl::map::empty(edge.mapping.space()); }

isl::map without_reads(const isl::map& mapping, const isl::set& reads) {
  return mapping.intersect_domain(mapping.domain().subtract(reads)).coalesce();
}

void add_like(Prdg& graph, Edge edge, const std::vector<isl::map>& mappings) {
  for (const isl::map& mapping : mappings) {
    if (mapping.is_empty()) continue;
    edge.mapping = mapping.coalesce();
    graph.edges.push_back(edge);
  }
}

bool can_run(const Prdg& graph, size_t node) {
  std::vector<Edge> edges;
  for (const size_t number : edges_where(graph, [](const Edge&) { return true; }))
    edges.push_back(graph.edges[number]);
  const Components components = strong_components(graph.nodes.size(), arcs_of(edges));
  return !components.is_in_cycle(node) ||
         fuse_schedules(graph, components.members[components.of_vertex[node]]);
}

bool is_stream(const Node& node) { return node.stream.has_value(); }

bool has_foreign_call(const Kernel& kernel, const Node& node) {
  const std::vector<ExprPtr> exprs = in_evaluation_order(roots_of(node));
  return !node.calls.empty() || std::any_of(exprs.begin(), exprs.end(), [&](const ExprPtr& expr) {
    return expr->op == Op::Call && kernel.functions[expr->slot].is_linked;
  });
}

void override_operand(Node& node, size_t operand, const isl::set& firings, const ExprPtr& value) {
  const ExprPtr applies = add_test(node, firings);
  rewrite_graph(node, [&](const ExprPtr& expr) {
    const bool is_the_operand = expr->op == Op::Operand && expr->slot == operand;
    return is_the_operand ? make_op(Op::Select, {applies, value, expr}, expr->location) : expr;
  });
}

size_t pass_on(Prdg& graph, const Edge& arrival) {
  std::optional<Access> label = graph.nodes[arrival.producer].labels[arrival.value];
  if (label) label->element = label->element.pullback(arrival.mapping.as_pw_multi_aff());
  Node& node = graph.nodes[arrival.consumer];
  node.values.push_back(
      make_leaf(Op::Operand, node.operands[arrival.operand], arrival.operand, arrival.read_at));
  node.labels.push_back(label);
  return node.values.size() - 1;
}

std::vector<ExprPtr> import_graphs(Node& into, const Node& from, const std::vector<ExprPtr>& roots,
                                   const isl::pw_multi_aff& from_firing, size_t operand_shift) {
  return rewrite(roots, [&](const ExprPtr& expr) {
    switch (expr->op) {
      case Op::Index: return add_index(into, from.indices[expr->slot].pullback(from_firing));
      case Op::Test: return add_test(into, from.tests[expr->slot].preimage(from_firing));
      case Op::Operand: return make_leaf(Op::Operand, expr->type, expr->slot + operand_shift, expr->location);
      default: return expr;
    }
  });
}

void reindex(Prdg& graph, size_t number, const isl::map& renaming, std::vector<Counter> counters) {
  Node& node = graph.nodes[number];
  const isl::map forwards = renaming.intersect_domain(node.domain);
  const isl::pw_multi_aff backwards = forwards.reverse().as_pw_multi_aff();
  node.domain = forwards.range().coalesce();
  node.counters = std::move(counters);
  node.position.clear();
  for (isl::pw_aff& index : node.indices) index = index.pullback(backwards);
  for (isl::set& test : node.tests) test = test.preimage(backwards);
  for (std::optional<Access>& label : node.labels) {
    if (label) label->element = label->element.pullback(backwards);
  }
  if (node.stream) {
    for (isl::pw_multi_aff& element : node.stream->lanes) element = element.pullback(backwards);
  }
  for (Edge& edge : graph.edges) {
    if (edge.consumer == number) edge.mapping = edge.mapping.apply_domain(renaming).coalesce();
    if (edge.producer == number) edge.mapping = edge.mapping.apply_range(renaming).coalesce();
  }
}

void absorb(Prdg& graph, size_t first, size_t second, const isl::set& domain) {
  Node& from = graph.nodes[first];
  Node& into = graph.nodes[second];
  ensure(from.calls.empty() && into.calls.empty(), "nodes with state are not merged");
  widen(from, domain);
  widen(into, domain);
  const size_t operand_shift = into.operands.size();
  const size_t value_shift = into.values.size();
  const std::vector<ExprPtr> moved =
      import_graphs(into, from, from.values, domain.space().identity_pw_multi_aff_on_domain(), operand_shift);

  std::vector<ExprPtr> operands;
  for (const Type& type : into.operands) operands.push_back(make_leaf(Op::Operand, type, operands.size()));
  const isl::map same_firing = domain.space().universe_set().identity();
  for (Edge& edge : graph.edges) {
    if (edge.producer == first && edge.consumer == second) {
      const ExprPtr is_direct = add_test(into, edge.mapping.intersect(same_firing).domain());
      operands[edge.operand] =
          make_op(Op::Select, {is_direct, moved[edge.value], operands[edge.operand]}, edge.read_at);
      edge.mapping = edge.mapping.subtract(same_firing);
    }
    if (edge.producer == first)
      std::tie(edge.producer, edge.value) = std::pair(second, edge.value + value_shift);
    if (edge.consumer == first)
      std::tie(edge.consumer, edge.operand) = std::pair(second, edge.operand + operand_shift);
  }
  rewrite_graph(into,
                [&](const ExprPtr& expr) { return expr->op == Op::Operand ? operands[expr->slot] : expr; });
  into.values.insert(into.values.end(), moved.begin(), moved.end());
  into.labels.insert(into.labels.end(), from.labels.begin(), from.labels.end());
  into.operands.insert(into.operands.end(), from.operands.begin(), from.operands.end());
  into.statements.insert(into.statements.begin(), from.statements.begin(), from.statements.end());
  into.implicit_rank = std::min(into.implicit_rank, from.implicit_rank);
  if (from.kind == NodeKind::Compute) into.kind = NodeKind::Compute;
  from.values.clear();
  from.labels.clear();
}

}  // namespace kpnc
