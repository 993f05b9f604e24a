#include "analysis/timing/nest_graph.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace kpnc {
namespace {

bool is_logic(const Expr& expr) {
  return expr.op >= Op::And && expr.op <= Op::Not && expr.type == Kind::Bool;
}

// If both ends of an arc fall in one striped firing: how many lanes lie between them.
std::optional<int64_t> lanes_spanned(Distance distance, const Striping& striping) {
  int64_t lanes = 0;
  if (striping.factor > 1) {
    std::swap(lanes, distance[striping.loop]);
    if (striping.loop + 1 < distance.size()) distance[striping.loop + 1] += striping.offset * lanes;
  }
  return is_zero(distance) ? std::optional(lanes) : std::nullopt;
}

}  // namespace

NestGraph body_graph(const Node& node, const OperationDelays& delays) {
  NestGraph nest{.depth = rank_of(node.domain)};
  for (const Type& type : node.operands)
    nest.vertices.push_back({make_leaf(Op::Operand, type, nest.vertices.size())});
  const auto is_known = [&](const ExprPtr& expr) { return !nest.vertex_of.contains(expr.get()); };
  for (const ExprPtr& expr : in_evaluation_order(roots_of(node))) {
    const std::vector<ExprPtr>& operands = expr->operands;
    if (expr->op == Op::Operand) nest.vertex_of[expr.get()] = expr->slot;
    if (operands.empty() || (is_logic(*expr) && std::all_of(operands.begin(), operands.end(), is_known)))
      continue;
    const bool only_routes = expr->op == Op::Result || (expr->op == Op::Select && is_known(operands[0])) ||
                             (is_logic(*expr) && std::any_of(operands.begin(), operands.end(), is_known));
    for (const ExprPtr& operand : operands) {
      if (!is_known(operand))
        nest.arcs.push_back({nest.vertex_of.at(operand.get()), nest.vertices.size(), Distance(nest.depth)});
    }
    nest.vertex_of[expr.get()] = nest.vertices.size();
    nest.vertices.push_back({expr, !only_routes, only_routes ? 0 : delays(*expr)});
  }
  for (const ExprPtr& value : node.values) {
    nest.values.push_back(is_known(value) ? nest.vertices.size() : nest.vertex_of.at(value.get()));
    if (is_known(value)) nest.vertices.push_back({value});
  }
  for (const ExprPtr& call : node.calls) nest.in_step.push_back(nest.vertex_of.at(call.get()));
  return nest;
}

std::optional<VaryingDistance> add_recurrences(NestGraph& nest, const Prdg& graph, size_t node) {
  for (size_t number = 0; number < graph.edges.size(); ++number) {
    const Edge& edge = graph.edges[number];
    if (edge.is_order_only && edge.producer == node) nest.in_step.push_back(nest.values[edge.value]);
    if (edge.is_order_only && edge.consumer == node) nest.in_step.push_back(edge.operand);
    if (!edge.is_self() || edge.consumer != node) continue;
    for (const isl::map& piece : split_into_pieces(edge.mapping)) {
      const isl::set distances = piece.reverse().deltas();
      const Distance first = first_sample(distances).point;
      const isl::set others = distances.subtract(point_at(first));
      if (!others.is_empty()) return VaryingDistance{number, first, first_sample(others).point};
      nest.arcs.push_back({nest.values[edge.value], edge.operand, first});
    }
  }
  return std::nullopt;
}

std::vector<size_t> evaluation_order(const NestGraph& nest) {
  std::vector<std::vector<size_t>> readers(nest.vertices.size());
  std::vector<size_t> missing(nest.vertices.size());
  for (const NestArc& arc : nest.arcs) {
    if (!is_zero(arc.distance)) continue;
    readers[arc.from].push_back(arc.to);
    ++missing[arc.to];
  }
  std::vector<size_t> order;
  for (size_t vertex = 0; vertex < missing.size(); ++vertex) {
    if (missing[vertex] == 0) order.push_back(vertex);
  }
  for (size_t at = 0; at < order.size(); ++at) {
    for (const size_t reader : readers[order[at]]) {
      if (--missing[reader] == 0) order.push_back(reader);
    }
  }
  ensure(order.size() == nest.vertices.size(), "no value depends on itself within one iteration");
  return order;
}

std::vector<int64_t> ready_times(const NestGraph& nest, const Striping& striping) {
  std::vector<std::vector<std::pair<size_t, size_t>>> inputs(nest.vertices.size());
  for (const NestArc& arc : nest.arcs) {
    if (const std::optional<int64_t> lanes = lanes_spanned(arc.distance, striping))
      inputs[arc.to].emplace_back(arc.from, *lanes);
  }
  const std::vector<size_t> order = evaluation_order(nest);
  std::vector ready(static_cast<size_t>(striping.factor), std::vector<int64_t>(order.size()));
  for (size_t lane = 0; lane < ready.size(); ++lane) {
    for (const size_t vertex : order) {
      int64_t start = 0;
      for (const auto& [from, lanes] : inputs[vertex]) {
        if (lanes <= lane) start = std::max(start, ready[lane - lanes][from]);
      }
      ready[lane][vertex] = start + nest.vertices[vertex].delay;
    }
  }
  return ready.back();
}

int64_t cycle_period(const NestGraph& nest, const Striping& striping) {
  int64_t period = 1;
  for (const int64_t ready : ready_times(nest, striping)) period = std::max(period, ready);
  return period;
}

std::vector<Distance> distances_of(const NestGraph& nest) {
  std::set<Distance> distances;
  for (const NestArc& arc : nest.arcs) {
    if (!is_zero(arc.distance)) distances.insert(arc.distance);
  }
  return {distances.begin(), distances.end()};
}

isl::set legal_schedules(const NestGraph& nest) {
  isl::set legal = tuple_space(nest.depth).universe_set();
  for (const Distance& distance : distances_of(nest))
    legal = legal.intersect(product_with(distance).gt_set(constant_on(nest.depth, 0)));
  return legal;
}

Distance shortest_schedule(const NestGraph& nest) {
  isl::set legal = legal_schedules(nest);
  for (size_t at = 0; at < nest.depth; ++at)
    legal = legal.intersect(coordinate(nest.depth, at).ge_set(constant_on(nest.depth, 0)));
  const isl::aff sum = product_with(Distance(nest.depth, 1));
  const isl::val least = least_of(isl::pw_aff(sum).intersect_domain(legal));
  return first_sample(legal.intersect(sum.eq_set(constant_on(nest.depth, to_int(least))))).point;
}

isl::set distances_kept_by_stripe(size_t rank, size_t rows, const std::vector<size_t>& inner,
                                  int64_t offset) {
  const isl::aff zero = constant_on(rank, 0);
  isl::set in_step = coordinate(rank, rows).gt_set(zero);
  isl::set later = isl::set::empty(in_step.space());
  for (const size_t loop : inner) {
    const isl::aff steps =
        coordinate(rank, loop).add(coordinate(rank, rows).scale(loop == inner[0] ? offset : 0));
    later = later.unite(in_step.intersect(steps.gt_set(zero)));
    in_step = in_step.intersect(steps.eq_set(zero));
  }
  return later.unite(in_step).coalesce();
}

std::optional<int64_t> least_offset(const NestGraph& nest, size_t loop, int64_t factor, int64_t longest) {
  std::vector<size_t> inner(nest.depth - loop - 1);
  std::iota(inner.begin(), inner.end(), loop + 1);
  int64_t offset = 0;
  for (const Distance& distance : distances_of(nest)) {
    const auto row = distance.begin() + static_cast<ptrdiff_t>(loop);
    if (!is_zero({distance.begin(), row}) || *row == 0 || *row >= factor || inner.empty()) continue;
    offset = std::max(offset, -row[1] / *row);
    if (!point_at(distance).is_subset(distances_kept_by_stripe(nest.depth, loop, inner, offset))) ++offset;
  }
  return offset <= longest ? std::optional(offset) : std::nullopt;
}

}  // namespace kpnc
