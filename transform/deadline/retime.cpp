#include "transform/deadline/retime.hpp"

#include <algorithm>
#include <map>

#include "transform/network/graph_edit.hpp"

namespace kpnc {
namespace {

Distance retimed_distance(const NestArc& arc, const Retiming& retiming) {
  Distance distance = arc.distance;
  distance[retiming.shift.loop] +=
      retiming.shift.steps * (retiming.stage_of[arc.to] - retiming.stage_of[arc.from]);
  return distance;
}

void postpone(Retiming& retiming, size_t vertex) {
  retiming.stages = std::max(retiming.stages, ++retiming.stage_of[vertex] + 1);
}

// Moves to a later stage each vertex that would run before its input, and keeps the vertices of
// NestGraph::in_step together. Returns whether it moved any.
bool restore_order(const NestGraph& nest, Retiming& retiming) {
  const std::vector<int64_t> before = retiming.stage_of;
  const Distance zero(nest.depth);
  for (const NestArc& arc : nest.arcs) {
    if (retimed_distance(arc, retiming) < zero) postpone(retiming, arc.to);
  }
  int64_t latest = 0;
  for (const size_t vertex : nest.in_step) latest = std::max(latest, retiming.stage_of[vertex]);
  for (const size_t vertex : nest.in_step) retiming.stage_of[vertex] = latest;
  return retiming.stage_of != before;
}

// Leiserson and Saxe's relaxation: delays every vertex that is ready too late, until the period is met. Each
// move is forced, so the stages end as low as they can be. Returns false if it needs too many.
bool shorten(const NestGraph& nest, Retiming& retiming, int64_t period, int64_t most_stages) {
  while (retiming.stages <= most_stages) {
    if (restore_order(nest, retiming)) continue;
    const std::vector<int64_t> ready = ready_times(retimed(nest, retiming));
    if (std::ranges::max(ready) <= period) return true;
    for (size_t vertex = 0; vertex < ready.size(); ++vertex) {
      if (ready[vertex] > period) postpone(retiming, vertex);
    }
  }
  return false;
}

// Moves each operand's read to the first stage that uses it, so that the value waits in its channel and not
// in registers.
Retiming with_late_reads(const NestGraph& nest, Retiming retiming) {
  std::map<size_t, int64_t> first_use;
  for (const NestArc& arc : nest.arcs) {
    if (nest.vertices[arc.from].expr->op != Op::Operand) continue;
    const int64_t stage = retiming.stage_of[arc.distance == Distance(nest.depth) ? arc.to : arc.from];
    int64_t& first = first_use.try_emplace(arc.from, stage).first->second;
    first = std::min(first, stage);
  }
  for (const auto& [operand, stage] : first_use) retiming.stage_of[operand] = stage;
  return retiming;
}

class Retimer {
 public:
  Retimer(Prdg& graph, size_t number, const NestGraph& nest, const Retiming& retiming)
      : graph_(graph),
        number_(number),
        nest_(nest),
        retiming_(retiming),
        original_(graph.nodes[number]),
        node_(graph.nodes[number]),
        built_(nest.vertices.size()),
        values_(nest.values) {}

  void retime(const isl::set& iterations) {
    node_.domain = retimed_firings(iterations, retiming_.shift, retiming_.stages);
    node_.indices.clear();
    node_.tests.clear();
    for (Edge& edge : graph_.edges) {
      if (edge.consumer == number_) edge.mapping = edge.mapping.preimage_domain(iteration_of(edge.operand));
      if (edge.producer == number_)
        edge.mapping = edge.mapping.preimage_range(iteration_of(nest_.values[edge.value]));
    }
    for (const size_t vertex : evaluation_order(retimed(nest_, retiming_)))
      built_[vertex] = vertex < original_.operands.size() ? build_operand(vertex) : build_operation(vertex);
    node_.values.clear();
    node_.labels.resize(values_.size());
    for (const size_t vertex : values_) {
      std::optional<Access>& label = node_.labels[node_.values.size()];
      if (label) label->element = label->element.pullback(iteration_of(vertex));
      node_.values.push_back(built_[vertex]);
    }
    for (ExprPtr& call : node_.calls) call = built_[nest_.vertex_of.at(call.get())];
  }

 private:
  isl::multi_aff iteration_of(size_t vertex) const {
    return stage_iteration(nest_.depth, retiming_.shift, retiming_.stage_of[vertex]);
  }

  isl::set firings_of(size_t vertex) const { return original_.domain.preimage(iteration_of(vertex)); }

  ExprPtr build_operand(size_t slot) {
    ExprPtr operand = nest_.vertices[slot].expr;
    const isl::map same_firing = node_.domain.space().universe_set().identity();
    for (Edge& edge : graph_.edges) {
      if (!edge.is_self() || edge.consumer != number_ || edge.operand != slot) continue;
      const isl::set direct = edge.mapping.intersect(same_firing).domain();
      if (direct.is_empty()) continue;
      operand = make_op(Op::Select, {add_test(node_, direct), built_[nest_.values[edge.value]], operand},
                        edge.read_at);
      edge.mapping = edge.mapping.subtract(same_firing);
    }
    return operand;
  }

  ExprPtr build_operation(size_t vertex) {
    const ExprPtr& expr = nest_.vertices[vertex].expr;
    if (!nest_.vertex_of.contains(expr.get())) return input_of(vertex, expr);
    Expr moved = *expr;
    for (ExprPtr& operand : moved.operands) operand = input_of(vertex, operand);
    ExprPtr built = std::make_shared<Expr>(std::move(moved));
    if (built->op != Op::Call || graph_.kernel.functions[built->slot].custom) return built;
    // A stage is idle in some prologues and epilogues, and a call must not run then.
    return guarded(built, add_test(node_, firings_of(vertex)));
  }

  ExprPtr input_of(size_t reader, const ExprPtr& expr) {
    if (!nest_.vertex_of.contains(expr.get()))
      return import_graphs(node_, original_, {expr}, iteration_of(reader), 0)[0];
    const size_t writer = nest_.vertex_of.at(expr.get());
    const int64_t wait = retiming_.stage_of[reader] - retiming_.stage_of[writer];
    if (wait == 0) return built_[writer];
    ensure(expr->op != Op::Call, "a call and its results share a stage");
    ExprPtr& delayed = delayed_[{writer, wait}];
    if (delayed) return delayed;
    const auto place = [&](const ExprPtr& at) { return at->location.file ? at->location : node_.location; };
    delayed = make_leaf(Op::Operand, expr->type, node_.operands.size(), place(expr));
    node_.operands.push_back(expr->type);
    const isl::map back = stage_iteration(nest_.depth, retiming_.shift, wait).as_map();
    graph_.edges.push_back({number_, value_for(writer), number_, delayed->slot,
                            back.intersect_domain(firings_of(reader)), place(expr),
                            place(nest_.vertices[reader].expr)});
    return delayed;
  }

  size_t value_for(size_t vertex) {
    const auto at = static_cast<size_t>(std::ranges::find(values_, vertex) - values_.begin());
    if (at == values_.size()) values_.push_back(vertex);
    return at;
  }

  Prdg& graph_;
  size_t number_;
  const NestGraph& nest_;
  const Retiming& retiming_;
  const Node original_;
  Node& node_;
  std::vector<ExprPtr> built_;                             // By vertex.
  std::vector<size_t> values_;                             // The vertices whose values the node yields.
  std::map<std::pair<size_t, int64_t>, ExprPtr> delayed_;  // By vertex, and the stages that its value waits.
};

}  // namespace

NestGraph retimed(NestGraph nest, const Retiming& retiming) {
  for (NestArc& arc : nest.arcs) arc.distance = retimed_distance(arc, retiming);
  return nest;
}

bool is_legal(const NestGraph& nest, const Retiming& retiming) {
  return std::none_of(nest.arcs.begin(), nest.arcs.end(), [&](const NestArc& arc) {
    return retimed_distance(arc, retiming) < Distance(nest.depth);
  });
}

std::vector<Retiming> retimings_along(const NestGraph& nest, size_t loop, int64_t most_stages) {
  int64_t slowest = 1;
  for (const NestVertex& vertex : nest.vertices) slowest = std::max(slowest, vertex.delay);
  std::vector<Retiming> found;
  Retiming retiming{{loop}, std::vector<int64_t>(nest.vertices.size())};
  for (int64_t period = cycle_period(nest);
       period > slowest && shorten(nest, retiming, period - 1, most_stages);
       period = cycle_period(retimed(nest, retiming))) {
    found.push_back(with_late_reads(nest, retiming));
  }
  return found;
}

isl::multi_aff stage_iteration(size_t rank, const Shift& shift, int64_t stage) {
  Distance back(rank);
  if (stage != 0) back[shift.loop] = -stage * shift.steps;
  return translation(back);
}

isl::set retimed_firings(const isl::set& iterations, const Shift& shift, int64_t stages) {
  isl::set firings = iterations;
  for (int64_t stage = 1; stage < stages; ++stage)
    firings =
        firings.unite(iterations.preimage(stage_iteration(rank_of(iterations), shift, stage))).coalesce();
  return firings;
}

void retime(Prdg& graph, size_t node, const NestGraph& nest, const Retiming& retiming,
            const isl::set& iterations) {
  Retimer(graph, node, nest, retiming).retime(iterations);
}

}  // namespace kpnc
