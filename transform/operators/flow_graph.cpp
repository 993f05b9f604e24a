#include "transform/operators/flow_graph.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "analysis/timing/process_timing.hpp"
#include "model/ranges/value_range.hpp"
#include "model/scalar/custom_operator.hpp"

namespace kpnc {
namespace {

bool has_bounds(const Type& type) { return (type.is_integer() && type.bits() <= 32) || type == Kind::Bool; }

Op without_saturation(Op op) {
  switch (op) {
    case Op::Saturate: return Op::Convert;
    case Op::AddSat: return Op::Add;
    case Op::SubSat: return Op::Sub;
    case Op::MulSat: return Op::Mul;
    default: return op;
  }
}

std::vector<ExprPtr> operands_of(const Expr& node) {
  const ExprPtr inner = operand_of_saturating_abs(node);
  return inner ? std::vector{inner} : node.operands;
}

// The nodes that become vertices, in evaluation order. The max inside a saturating abs is not one.
std::vector<ExprPtr> nodes_of(const std::vector<ExprPtr>& roots) {
  std::vector<ExprPtr> nodes = in_evaluation_order(roots);
  std::unordered_set<ExprPtr> wanted(roots.begin(), roots.end());
  for (size_t at = nodes.size(); at-- > 0;) {
    if (!wanted.contains(nodes[at])) continue;
    for (const ExprPtr& operand : operands_of(*nodes[at])) wanted.insert(operand);
  }
  std::erase_if(nodes, [&](const ExprPtr& node) { return !wanted.contains(node); });
  return nodes;
}

Overflow overflow_of(const Expr& node) {
  if (!node.type.is_integer() || node.operands.empty() || node.operands[0]->type.is_float())
    return Overflow::Never;
  if (without_saturation(node.op) != node.op || operand_of_saturating_abs(node)) return Overflow::Saturates;
  const bool may_wrap =
      node.op == Op::Convert || (node.op >= Op::Add && node.op <= Op::Mul) || node.op == Op::Abs;
  return may_wrap ? Overflow::Wraps : Overflow::Never;
}

// The values that the vertex can take, if they are known not to overflow.
std::optional<ValueRange> fitting_bounds(const Vertex& vertex, const std::map<size_t, ValueRange>& known) {
  const Expr& node = *vertex.expr;
  if (!has_bounds(node.type)) return std::nullopt;
  if (node.op == Op::Constant) return ValueRange::of(node.type, node.value);
  if (!vertex.is_operation() || !known.contains(vertex.operands.front()) ||
      !known.contains(vertex.operands.back())) {
    return std::nullopt;
  }
  const std::optional<ValueRange> exact =
      exact_range(vertex.op, known.at(vertex.operands.front()), known.at(vertex.operands.back()));
  return exact && exact->fits(node.type) ? exact : std::nullopt;
}

int64_t cycles_of(const Vertex& vertex, const Latencies& latencies) {
  if (!vertex.is_operation()) return 0;
  const Expr& node = *vertex.expr;
  const bool is_wiring = vertex.op == Op::Convert && !node.operands[0]->type.is_float() &&
                         vertex.overflow != Overflow::Saturates;
  return named_latency(latencies, node.op).value_or(is_wiring ? 0 : 1) +
         (operand_of_saturating_abs(node) ? named_latency(latencies, Op::Max).value_or(0) : 0);
}

// Sums and products of whole numbers stay whole even when they are rounded, however large they grow.
bool may_have_fraction(const Vertex& vertex, const std::vector<Vertex>& vertices) {
  const auto any_has = [&](const std::vector<size_t>& others) {
    return std::ranges::any_of(others, [&](size_t other) { return !vertices[other].is_whole; });
  };
  const Op op = vertex.op;
  if (!vertex.expr->type.is_float() || (op >= Op::Floor && op <= Op::Rint)) return false;
  if (op == Op::Constant) return vertex.expr->value.as_float() != std::trunc(vertex.expr->value.as_float());
  if (op >= Op::Select && op <= Op::Max && op != Op::Div && op != Op::Reinterpret)
    return any_has(vertex.operands);
  return !vertex.sources || any_has(*vertex.sources);
}

}  // namespace

const FlowBlock& FlowGraph::add_block(const std::vector<ExprPtr>& roots, const Latencies& latencies) {
  FlowBlock block{vertices.size()};
  std::unordered_map<ExprPtr, size_t> number_of;
  std::map<size_t, ValueRange> bounds;
  for (const ExprPtr& node : nodes_of(roots)) {
    const size_t number = number_of[node] = vertices.size();
    Vertex vertex{node, node->op, overflow_of(*node), blocks.size()};
    if (vertex.overflow == Overflow::Saturates) vertex.op = without_saturation(node->op);
    for (const ExprPtr& operand : operands_of(*node)) {
      vertex.operands.push_back(number_of.at(operand));
      vertices[vertex.operands.back()].users.push_back(number);
    }
    const std::optional<ValueRange> fitting = fitting_bounds(vertex, bounds);
    if (fitting) vertex.overflow = Overflow::Never;
    if (has_bounds(node->type)) bounds[number] = fitting.value_or(ValueRange::of(node->type));
    vertex.cycles = cycles_of(vertex, latencies);
    vertices.push_back(std::move(vertex));
  }
  std::optional<size_t> last_call;
  for (const ExprPtr& root : roots) {
    const size_t number = block.roots.emplace_back(number_of.at(root));
    vertices[number].is_root = true;
    if (root->op != Op::Call || last_call >= number) continue;
    if (last_call) vertices[number].operands.push_back(*last_call);
    last_call = number;
  }
  block.end = vertices.size();
  return blocks.emplace_back(std::move(block));
}

void FlowGraph::find_fractions() {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (Vertex& vertex : vertices) {
      if (!vertex.is_whole || !may_have_fraction(vertex, vertices)) continue;
      vertex.is_whole = false;
      has_changed = true;
    }
  }
}

}  // namespace kpnc
