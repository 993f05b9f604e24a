#include "transform/network/copies.hpp"

#include <algorithm>

#include "analysis/math/affine.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {
namespace {

constexpr unsigned long kBudgetPerCopy = 2'000'000;
constexpr size_t kMostEdgeGrowth = 2;
constexpr size_t kMostRemadeOperations = 64;

// The edges that replace those around one copy. Nothing if it has to stay.
std::optional<std::vector<Edge>> bypass(const Prdg& graph, size_t node, size_t value) {
  const size_t operand = graph.nodes[node].values[value]->slot;
  const auto leaves = [&](const Edge& edge) { return edge.producer == node && edge.value == value; };
  const auto arrives = [&](const Edge& edge) { return edge.consumer == node && edge.operand == operand; };
  const std::vector<size_t> arrivals =
      edges_where(graph, [&](const Edge& edge) { return arrives(edge) && !leaves(edge); });
  const std::vector<size_t> departures = edges_where(graph, leaves);

  isl::map back = graph.nodes[node].domain.identity();
  isl::map step = isl::map::empty(back.space());
  for (const size_t edge : departures) {
    if (arrives(graph.edges[edge])) step = step.unite(graph.edges[edge].mapping);
  }
  if (!step.is_empty()) {
    const std::optional<isl::map> chain = exact_closure(step.coalesce());
    if (!chain) return std::nullopt;
    back = back.unite(*chain);
  }

  std::vector<Edge> direct;
  for (const size_t in : arrivals) {
    const Edge& arrival = graph.edges[in];
    const isl::map origin = back.apply_range(arrival.mapping).coalesce();
    for (const size_t out : departures) {
      const Edge& departure = graph.edges[out];
      // The chain from the copy to itself needs replacing only if the node survives, because it has other
      // values or calls.
      if (arrives(departure) && graph.nodes[node].values.size() == 1 && graph.nodes[node].calls.empty())
        continue;
      for (const isl::map& piece : split_into_pieces(departure.mapping.apply_range(origin))) {
        direct.push_back({arrival.producer, arrival.value, departure.consumer, departure.operand, piece,
                          arrival.written_at, departure.read_at});
      }
    }
  }
  if (direct.size() > kMostEdgeGrowth * (arrivals.size() + departures.size())) return std::nullopt;
  return direct;
}

// The firings in which a logical expression holds, if counters alone decide it.
std::optional<isl::set> where_true(const Node& node, const ExprPtr& condition) {
  if (condition->op == Op::Test) return node.tests[condition->slot];
  if (condition->op != Op::Not && condition->op != Op::And && condition->op != Op::Or) return std::nullopt;
  const std::optional<isl::set> first = where_true(node, condition->operands.front());
  if (first && condition->op == Op::Not) return node.domain.subtract(*first);
  const std::optional<isl::set> second = first ? where_true(node, condition->operands.back()) : std::nullopt;
  if (!second) return std::nullopt;
  return condition->op == Op::And ? first->intersect(*second) : first->unite(*second);
}

// Turns `test ? a : b`, where counters decide the test (as in a concatenation), into one operand with the
// edges of both a and b. A zero needs no edge.
void resolve_selections(Prdg& graph, size_t number) {
  Node& node = graph.nodes[number];
  const auto is_moved = [](const ExprPtr& expr) { return expr->op == Op::Operand || is_zero(expr); };
  rewrite_graph(node, [&](const ExprPtr& expr) {
    if (expr->op != Op::Select || !is_moved(expr->operands[1]) || !is_moved(expr->operands[2])) return expr;
    const std::optional<isl::set> holds = where_true(node, expr->operands[0]);
    if (!holds) return expr;
    for (const size_t side : {1, 2}) {
      const ExprPtr& chosen = expr->operands[side];
      const auto delivers = [&](const Edge& edge) {
        return edge.consumer == number && edge.operand == chosen->slot;
      };
      if (chosen->op != Op::Operand) continue;
      for (const size_t arrival : edges_where(graph, delivers)) {
        Edge edge = graph.edges[arrival];
        edge.operand = node.operands.size();
        add_like(graph, edge,
                 {edge.mapping.intersect_domain(side == 1 ? *holds : node.domain.subtract(*holds))});
      }
    }
    node.operands.push_back(expr->type);
    return make_leaf(Op::Operand, expr->type, node.operands.size() - 1, expr->location);
  });
}

bool is_cheap_without_operands(const ExprPtr& value) {
  const std::vector<ExprPtr> exprs = in_evaluation_order({&value, 1});
  return exprs.size() <= kMostRemadeOperations &&
         std::none_of(exprs.begin(), exprs.end(), [](const ExprPtr& expr) {
           const bool divides = expr->op == Op::Div || expr->op == Op::Rem || expr->op == Op::DivSat;
           return expr->op == Op::Operand || expr->op == Op::Call || divides || is_library_function(expr->op);
         });
}

void remake_at_reader(Prdg& graph, Edge& edge) {
  const Node producer = graph.nodes[edge.producer];
  const ExprPtr& value = producer.values[edge.value];
  Node& reader = graph.nodes[edge.consumer];
  // An operand that no edge delivers is zero anyway.
  if (!is_zero(value)) {
    const ExprPtr remade = import_graphs(reader, producer, {value}, edge.mapping.as_pw_multi_aff(), 0)[0];
    override_operand(reader, edge.operand, edge.mapping.domain(), remade);
  }
  cut(edge);
}

}  // namespace

void propagate_copies(Prdg& graph) {
  for (size_t node = 0; node < graph.nodes.size(); ++node) resolve_selections(graph, node);
  tidy(graph);
  for (size_t node = 0; node < graph.nodes.size(); ++node) {
    if (is_stream(graph.nodes[node])) continue;
    for (size_t value = 0; value < graph.nodes[node].values.size(); ++value) {
      if (graph.nodes[node].values[value]->op != Op::Operand) continue;
      const auto direct = within_budget(kBudgetPerCopy, [&] { return bypass(graph, node, value); });
      if (!direct) continue;
      const bool is_gone = graph.nodes[node].values.size() == 1 && graph.nodes[node].calls.empty();
      std::erase_if(graph.edges, [&](const Edge& edge) {
        return (edge.producer == node && edge.value == value) || (is_gone && edge.consumer == node);
      });
      graph.edges.insert(graph.edges.end(), direct->begin(), direct->end());
    }
  }
  tidy(graph);
}

void rematerialise_constants(Prdg& graph) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (Edge& edge : graph.edges) {
      if (edge.is_order_only || !is_cheap_without_operands(graph.nodes[edge.producer].values[edge.value]))
        continue;
      remake_at_reader(graph, edge);
      has_changed = true;
    }
    if (has_changed) tidy(graph);
  }
}

}  // namespace kpnc
