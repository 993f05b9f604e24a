#include "transform/network/tidy.hpp"

#include <algorithm>
#include <set>

namespace kpnc {
namespace {

using EdgesByOperand = std::vector<std::vector<const Edge*>>;

std::vector<EdgesByOperand> arrivals_of(const Prdg& graph) {
  std::vector<EdgesByOperand> arrivals;
  for (const Node& node : graph.nodes) arrivals.emplace_back(node.operands.size());
  for (const Edge& edge : graph.edges) arrivals[edge.consumer][edge.operand].push_back(&edge);
  return arrivals;
}

bool deliver_the_same(const std::vector<const Edge*>& a, const std::vector<const Edge*>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const Edge* x, const Edge* y) {
    return x->producer == y->producer && x->value == y->value && x->mapping.is_equal(y->mapping);
  });
}

void simplify_operands(Node& node, const EdgesByOperand& arrivals) {
  if (node.kind == NodeKind::Source) return;
  std::vector<ExprPtr> leaves(node.operands.size());
  rewrite_graph(node, [&](const ExprPtr& expr) {
    if (expr->op != Op::Operand) return expr;
    if (arrivals[expr->slot].empty()) return make_constant(expr->type);
    for (size_t twin = 0; twin < leaves.size() && !leaves[expr->slot]; ++twin) {
      if (leaves[twin] && deliver_the_same(arrivals[twin], arrivals[expr->slot]))
        leaves[expr->slot] = leaves[twin];
    }
    if (!leaves[expr->slot]) leaves[expr->slot] = expr;
    return leaves[expr->slot];
  });
}

struct Liveness {
  std::vector<std::set<size_t>> values, operands;  // By node.
};

Liveness find_live(const Prdg& graph, const std::vector<EdgesByOperand>& arrivals) {
  Liveness live{std::vector<std::set<size_t>>(graph.nodes.size()),
                std::vector<std::set<size_t>>(graph.nodes.size())};
  std::vector<std::pair<size_t, ExprPtr>> pending;
  const auto need_value = [&](size_t node, size_t value) {
    if (live.values[node].insert(value).second) pending.emplace_back(node, graph.nodes[node].values[value]);
  };
  for (size_t node = 0; node < graph.nodes.size(); ++node) {
    // A stream keeps its lanes, even those that nothing reads.
    const std::optional<Stream>& stream = graph.nodes[node].stream;
    for (size_t lane = 0; stream && lane < stream->lanes.size(); ++lane) {
      if (graph.nodes[node].kind == NodeKind::Sink) {
        need_value(node, lane);
      } else {
        live.operands[node].insert(lane);
      }
    }
    for (const ExprPtr& call : graph.nodes[node].calls) pending.emplace_back(node, call);
  }
  for (const Edge& edge : graph.edges) {
    if (!edge.is_order_only) continue;
    live.operands[edge.consumer].insert(edge.operand);
    need_value(edge.producer, edge.value);
  }
  while (!pending.empty()) {
    const auto [node, root] = pending.back();
    pending.pop_back();
    for (const ExprPtr& expr : in_evaluation_order({&root, 1})) {
      if (expr->op != Op::Operand || !live.operands[node].insert(expr->slot).second) continue;
      for (const Edge* edge : arrivals[node][expr->slot]) need_value(edge->producer, edge->value);
    }
  }
  return live;
}

size_t rank_in(const std::set<size_t>& kept, size_t member) {
  return static_cast<size_t>(std::distance(kept.begin(), kept.find(member)));
}

Node trimmed(const Node& node, const std::set<size_t>& values, const std::set<size_t>& operands) {
  Node kept = node;
  kept.values.clear();
  kept.labels.clear();
  kept.operands.clear();
  for (const size_t value : values) {
    kept.values.push_back(node.values[value]);
    kept.labels.push_back(node.labels[value]);
  }
  for (const size_t operand : operands) kept.operands.push_back(node.operands[operand]);
  // drop_unused_leaves numbers only the operands in the graph. Order-only operands stay too, so renumber
  // again to include them.
  const std::vector<size_t> former = drop_unused_leaves(kept);
  rewrite_graph(kept, [&](const ExprPtr& expr) {
    if (expr->op != Op::Operand) return expr;
    const size_t slot = rank_in(operands, former[expr->slot]);
    return slot == expr->slot ? expr : make_leaf(Op::Operand, expr->type, slot, expr->location);
  });
  return kept;
}

}  // namespace

void tidy(Prdg& graph) {
  std::erase_if(graph.edges, [](const Edge& edge) { return edge.mapping.is_empty(); });
  std::stable_sort(graph.edges.begin(), graph.edges.end(), [](const Edge& a, const Edge& b) {
    return std::tie(a.consumer, a.operand, a.producer, a.value) <
           std::tie(b.consumer, b.operand, b.producer, b.value);
  });
  const std::vector<EdgesByOperand> arrivals = arrivals_of(graph);
  for (size_t node = 0; node < graph.nodes.size(); ++node)
    simplify_operands(graph.nodes[node], arrivals[node]);
  const Liveness live = find_live(graph, arrivals);

  std::vector<Node> nodes;
  std::vector<size_t> new_number;
  for (size_t node = 0; node < graph.nodes.size(); ++node) {
    new_number.push_back(nodes.size());
    if (live.values[node].empty() && graph.nodes[node].calls.empty()) continue;
    nodes.push_back(trimmed(graph.nodes[node], live.values[node], live.operands[node]));
  }
  std::erase_if(graph.edges,
                [&](const Edge& edge) { return !live.operands[edge.consumer].contains(edge.operand); });
  for (Edge& edge : graph.edges) {
    edge.value = rank_in(live.values[edge.producer], edge.value);
    edge.operand = rank_in(live.operands[edge.consumer], edge.operand);
    edge.producer = new_number[edge.producer];
    edge.consumer = new_number[edge.consumer];
  }
  graph.nodes = std::move(nodes);
}

}  // namespace kpnc
