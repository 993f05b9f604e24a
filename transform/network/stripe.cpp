#include "transform/network/stripe.hpp"

#include <algorithm>
#include <utility>

#include "analysis/math/affine.hpp"
#include "transform/network/graph_edit.hpp"

namespace kpnc {
namespace {

// The values of a loop's counter are among first, first + step, and so on.
struct Progression {
  isl::pw_aff first;
  int64_t step;
};

Progression progression_of(const isl::set& domain, size_t loop) {
  const size_t rank = rank_of(domain);
  const isl::pw_aff least = extend(simple_start(domain, loop), rank);
  // Any start is correct. Starting at the least value only avoids a first stripe that is partly empty.
  const isl::pw_aff first = least.isa_aff() && !least.involves_locals() ? least : constant_on(rank, 0);
  const isl::set steps = domain.apply(first.neg().add(coordinate(rank, loop)).as_map());
  const int64_t step = to_int(steps.unite(coordinate(1, 0).eq_set(constant_on(1, 0))).stride(0));
  return {first, step};
}

std::vector<isl::pw_aff> coordinates(size_t rank) {
  std::vector<isl::pw_aff> all;
  for (size_t at = 0; at < rank; ++at) all.emplace_back(coordinate(rank, at));
  return all;
}

class Striper {
 public:
  Striper(Prdg& graph, size_t number, const Striping& striping)
      : graph_(graph),
        number_(number),
        lanes_(static_cast<size_t>(striping.factor)),
        original_(graph.nodes[number]),
        node_(graph.nodes[number]) {
    isl::set all = isl::set::empty(original_.domain.space());
    for (size_t lane = 0; lane < lanes_; ++lane) {
      iterations_.push_back(lane_iteration(original_.domain, striping, static_cast<int64_t>(lane)));
      in_use_.push_back(original_.domain.preimage(iterations_.back()));
      all = all.unite(in_use_.back()).coalesce();
    }
    node_.domain = all;
    node_.striping = striping;
    node_.counters[striping.loop] = {original_.counters[striping.loop].name + "_stripe"};
    node_.position.clear();
    node_.indices.clear();
    node_.tests.clear();
    node_.values.resize(original_.values.size() * lanes_);
    node_.labels.assign(node_.values.size(), std::nullopt);
    node_.operands.clear();
    for (const Type& type : original_.operands) node_.operands.insert(node_.operands.end(), lanes_, type);
    if (node_.stream) node_.stream->lanes.clear();
  }

  void stripe() {
    const std::vector<Edge> edges = std::exchange(graph_.edges, {});
    arrivals_.resize(original_.operands.size());
    for (const Edge& edge : edges) {
      if (edge.consumer == number_) {
        arrivals_[edge.operand].push_back(edge);
      } else {
        add_edge(edge, {});
      }
    }
    for (size_t lane = 0; lane < lanes_; ++lane) add_lane(lane);
  }

 private:
  // Adds an edge, split by the producer's lane if the producer is the striped node. A value that an earlier
  // lane of the same firing computes needs no edge: it is selected into `operand`, which is returned.
  ExprPtr add_edge(const Edge& edge, ExprPtr operand, size_t reading_lane = 0) {
    if (edge.producer != number_) {
      if (!edge.mapping.is_empty()) graph_.edges.push_back(edge);
      return operand;
    }
    for (size_t lane = 0; lane < lanes_; ++lane) {
      Edge part = edge;
      part.value = edge.value * lanes_ + lane;
      isl::map mapping = edge.mapping.preimage_range(iterations_[lane]);
      if (mapping.is_empty()) continue;
      if (edge.is_self() && lane < reading_lane) {
        const isl::map same_firing = node_.domain.space().universe_set().identity();
        const isl::set direct = mapping.intersect(same_firing).domain();
        if (!direct.is_empty()) {
          const ExprPtr is_direct =
              in_use_[reading_lane].is_subset(direct) ? make_bool(true) : add_test(node_, direct);
          operand = make_op(Op::Select, {is_direct, node_.values[part.value], operand}, edge.read_at);
          mapping = mapping.subtract(same_firing);
        }
      }
      add_like(graph_, part, {mapping.detect_equalities()});
    }
    return operand;
  }

  // Whether the lane reads the tokens that the first lane reads in the same firing.
  bool reads_as_first_lane(size_t slot, size_t lane) const {
    return !arrivals_[slot].empty() &&
           std::all_of(arrivals_[slot].begin(), arrivals_[slot].end(), [&](const Edge& edge) {
             return edge.mapping.preimage_domain(iterations_[0])
                 .intersect_domain(in_use_[lane])
                 .is_equal(edge.mapping.preimage_domain(iterations_[lane]));
           });
  }

  ExprPtr connect_operand(size_t slot, size_t lane) {
    if (lane > 0 && reads_as_first_lane(slot, lane)) return first_lane_[slot];
    ExprPtr operand = make_leaf(Op::Operand, original_.operands[slot], slot * lanes_ + lane);
    for (Edge edge : arrivals_[slot]) {
      edge.operand = slot * lanes_ + lane;
      edge.mapping = edge.mapping.preimage_domain(iterations_[lane]);
      operand = add_edge(edge, operand, lane);
    }
    return operand;
  }

  void add_lane(size_t lane) {
    std::vector<ExprPtr> operands;
    for (size_t slot = 0; slot < original_.operands.size(); ++slot)
      operands.push_back(connect_operand(slot, lane));
    if (lane == 0) first_lane_ = operands;

    const isl::pw_multi_aff iteration = iterations_[lane];
    const ExprPtr is_in_use = add_test(node_, in_use_[lane]);
    std::vector<ExprPtr> values =
        rewrite(import_graphs(node_, original_, original_.values, iteration, 0), [&](const ExprPtr& expr) {
          if (expr->op == Op::Operand) return operands[expr->slot];
          const bool is_operator = expr->op == Op::Call && graph_.kernel.functions[expr->slot].custom;
          return is_operator ? expr : guarded(expr, is_in_use);
        });
    // The consumer of a result stream also sees the lanes that hold no element, so make those zero.
    if (node_.kind == NodeKind::Sink)
      values[0] = make_op(Op::Select, {is_in_use, values[0], make_constant(values[0]->type)});
    for (size_t at = 0; at < values.size(); ++at) {
      node_.values[at * lanes_ + lane] = values[at];
      std::optional<Access>& label = node_.labels[at * lanes_ + lane] = original_.labels[at];
      if (label) label->element = label->element.pullback(iteration);
    }
    if (node_.stream) {
      node_.stream->lanes.push_back(
          original_.stream->lanes[0].pullback(iteration).intersect_domain(in_use_[lane]));
    }
  }

  Prdg& graph_;
  size_t number_;
  size_t lanes_;
  const Node original_;
  Node& node_;
  // By lane: firing -> iteration, and the firings in which the lane has one.
  std::vector<isl::multi_aff> iterations_;
  std::vector<isl::set> in_use_;
  std::vector<std::vector<Edge>> arrivals_;  // By original operand: its edges, and its expression in lane 0.
  std::vector<ExprPtr> first_lane_;
};

}  // namespace

isl::multi_aff lane_iteration(const isl::set& domain, const Striping& striping, int64_t lane) {
  const auto [loop, factor, offset] = striping;
  const auto [first, step] = progression_of(domain, loop);
  std::vector<isl::pw_aff> iteration = coordinates(rank_of(domain));
  iteration[loop] = iteration[loop].scale(factor).add_constant(lane).scale(step).add(first);
  if (loop + 1 < iteration.size()) iteration[loop + 1] = iteration[loop + 1].add_constant(-offset * lane);
  return tuple_of(tuple_space(iteration.size()).universe_set(), iteration).as_multi_aff();
}

isl::map striped_firing(const isl::set& domain, const Striping& striping) {
  const auto [loop, factor, offset] = striping;
  const auto [first, step] = progression_of(domain, loop);
  std::vector<isl::pw_aff> firing = coordinates(rank_of(domain));
  const isl::pw_aff count = firing[loop].sub(first).scale_down(step).floor();
  firing[loop] = count.scale_down(factor).floor();
  if (loop + 1 < firing.size()) firing[loop + 1] = firing[loop + 1].add(count.mod(factor).scale(offset));
  return tuple_of(domain, firing).as_map();
}

void stripe_node(Prdg& graph, size_t number, const Striping& striping) {
  ensure(graph.nodes[number].calls.empty(), "a node with state is not striped");
  if (striping.factor > 1) Striper(graph, number, striping).stripe();
}

}  // namespace kpnc
