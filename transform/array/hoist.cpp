#include "transform/array/hoist.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/math/graph.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc::array_plan {
namespace {

bool is_costly(const Expr& node) {
  const bool adds = node.op == Op::Add || node.op == Op::Sub;
  return node.op == Op::Mul || node.op == Op::MulSat || node.op == Op::Div || node.op == Op::DivSat ||
         is_library_function(node.op) || (adds && node.type.kind == Kind::F32);
}

// What an expression is a function of.
struct Support {
  bool can_move = true;
  bool is_costly = false;
  std::set<size_t> elements;  // Operands, other than scalars.
};

class Hoister {
 public:
  Hoister(Prdg& graph, size_t node, const Components& components) : graph_(graph), node_(node) {
    for (size_t operand = 0; operand < graph.nodes[node].operands.size(); ++operand) {
      const std::vector<size_t> edges = edges_where(
          graph, [&](const Edge& edge) { return edge.consumer == node && edge.operand == operand; });
      if (edges.size() != 1) continue;
      const Edge& edge = graph.edges[edges[0]];
      if (components.of_vertex[edge.producer] != components.of_vertex[node] && !edge.mapping.is_injective() &&
          graph.nodes[node].domain.is_subset(edge.mapping.domain()))
        reused_.emplace(operand, edge);
    }
  }

  void hoist() {
    const std::vector<ExprPtr> values = graph_.nodes[node_].values;
    const std::vector<ExprPtr> changed = rewrite(values, [&](const ExprPtr& expr) {
      const Support support = supports_[expr] = support_of(*expr);
      if (support.can_move || expr->operands.empty()) return expr;
      auto copy = std::make_shared<Expr>(*expr);
      for (ExprPtr& operand : copy->operands) operand = moved(operand);
      supports_[copy] = support;
      return ExprPtr(copy);
    });
    for (size_t at = 0; at < changed.size(); ++at) {
      const ExprPtr value = moved(changed[at]);
      graph_.nodes[node_].values[at] = value;
    }
  }

 private:
  Support support_of(const Expr& expr) const {
    if (expr.op == Op::Constant) return {};
    if (expr.op == Op::Operand && reused_.contains(expr.slot)) {
      if (reused_.at(expr.slot).mapping.range().is_singleton()) return {};
      return {.elements = {expr.slot}};
    }
    Support all{expr.op >= Op::Select, is_costly(expr)};
    for (const ExprPtr& operand : expr.operands) {
      const Support& part = supports_.at(operand);
      all.can_move &= part.can_move;
      all.is_costly |= part.is_costly;
      all.elements.insert(part.elements.begin(), part.elements.end());
    }
    all.can_move &= all.elements.size() <= 1;
    return all;
  }

  ExprPtr moved(const ExprPtr& expr) {
    const Support& support = supports_.at(expr);
    if (!support.can_move || !support.is_costly || support.elements.empty()) return expr;
    ExprPtr& leaf = leaves_[expr];
    if (!leaf) leaf = add_node(expr, reused_.at(*support.elements.begin()));
    return leaf;
  }

  ExprPtr add_node(const ExprPtr& expr, Edge reads) {
    const size_t number = graph_.nodes.size();
    Node made;
    made.name = fmt::format("factor{}", number);
    made.location = graph_.nodes[node_].location;
    made.statements = {made.location};
    made.domain = reads.mapping.range().coalesce();
    made.counters = graph_.nodes[reads.producer].counters;
    made.operands = graph_.nodes[node_].operands;
    made.values = {expr};
    made.labels = {std::nullopt};
    for (auto [operand, edge] : reused_) {
      const isl::set sources = edge.mapping.range();
      if (operand != reads.operand && !sources.is_singleton()) continue;
      edge.consumer = number;
      edge.mapping = operand == reads.operand
                         ? made.domain.identity()
                         : own(isl_map_from_domain_and_range(made.domain.copy(), sources.copy()));
      graph_.edges.push_back(edge);
    }
    graph_.nodes.push_back(std::move(made));
    std::vector<Type>& operands = graph_.nodes[node_].operands;
    graph_.edges.push_back(
        {number, 0, node_, operands.size(), reads.mapping, reads.written_at, reads.read_at});
    operands.push_back(expr->type);
    return make_leaf(Op::Operand, expr->type, operands.size() - 1);
  }

  Prdg& graph_;
  const size_t node_;
  std::map<size_t, Edge> reused_;  // By operand.
  std::map<ExprPtr, Support> supports_;
  std::map<ExprPtr, ExprPtr> leaves_;
};

}  // namespace

void hoist_factors(Prdg& graph) {
  const Components components = strong_components(graph.nodes.size(), arcs_of(graph.edges));
  for (size_t node = 0; node < components.of_vertex.size(); ++node) {
    if (!is_stream(graph.nodes[node])) Hoister(graph, node, components).hoist();
  }
  tidy(graph);
}

}  // namespace kpnc::array_plan
