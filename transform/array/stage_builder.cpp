#include "transform/array/stage_builder.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/dependences/distance.hpp"
#include "model/program/array_data.hpp"
#include "transform/network/graph_edit.hpp"

namespace kpnc::array_plan {
namespace {

// By node: its stage, and the index of its first value among that stage's values.
using Places = std::map<size_t, std::pair<size_t, size_t>>;

// Whether the node counts as a multiplier. A product with a constant does only in single precision; others
// are taken to be shifts and adds.
bool is_product(const ExprPtr& node) {
  if (node->op != Op::Mul && node->op != Op::MulSat) return false;
  return std::ranges::none_of(node->operands, [](const ExprPtr& factor) {
    return factor->op == Op::Constant && factor->type.kind != Kind::F32;
  });
}

int64_t count_of(const isl::set& set) {
  double box = 1;
  isl::set hull = set.space().universe_set();
  for (size_t at = 0; at < rank_of(set); ++at) {
    const int64_t least = to_int(least_of(set, at)), most = to_int(greatest_of(set, at));
    const isl::aff x = coordinate(rank_of(set), at);
    hull = hull.intersect(x.ge_set(constant_on(rank_of(set), least)))
               .intersect(x.le_set(constant_on(rank_of(set), most)));
    box *= static_cast<double>(most - least + 1);
  }
  return hull.is_subset(set) ? std::llround(box) : to_int(own(isl_set_count_val(set.get())));
}

class StageBuilder {
 public:
  StageBuilder(const Prdg& graph, const StageNodes& group, const Places& places)
      : graph_(graph), group_(group), places_(places) {}

  Stage build() && {
    stage_.is_array = group_.is_array;
    stage_.extents = extents_from_zero(firings_of(graph_, group_.nodes));
    for (const size_t node : group_.nodes) add_node(node);
    const auto weight = [&](size_t at) {
      const Node& node = graph_.nodes[group_.nodes[at]];
      return std::pair(node.kind == NodeKind::Compute, stage_.members[at].count);
    };
    size_t chief = 0;
    for (size_t at = 0; at < group_.nodes.size(); ++at) chief = weight(at) > weight(chief) ? at : chief;
    stage_.location = graph_.nodes[group_.nodes[chief]].location;
    for (const Counter& counter : graph_.nodes[group_.nodes[chief]].counters)
      stage_.counters.push_back(counter.name);
    stage_.code.tests = stage_.tests.size();
    return std::move(stage_);
  }

 private:
  ExprPtr test_for(const isl::set& set, const isl::set& known) {
    const isl::set holds = set.intersect(known).coalesce();
    if (holds.is_empty() || known.is_subset(holds)) return make_bool(!holds.is_empty());
    auto same = std::ranges::find_if(stage_.tests, [&](const StageTest& test) {
      return test.holds.is_equal(holds) && test.known.is_equal(known);
    });
    if (same == stage_.tests.end()) same = stage_.tests.insert(same, {holds, known});
    return make_leaf(Op::Test, Kind::Bool, static_cast<size_t>(same - stage_.tests.begin()));
  }

  ExprPtr index_for(const isl::pw_aff& index, const isl::set& known) {
    const isl::pw_aff defined = index.intersect_domain(known);
    if (defined.domain().is_empty()) return make_int64(0);
    stage_.indices.push_back(index_value(index, known));
    stage_.code.indices.push_back({static_cast<ValueRange::Bound>(to_int(least_of(defined))),
                                   static_cast<ValueRange::Bound>(to_int(greatest_of(defined)))});
    return make_leaf(Op::Index, Kind::I64, stage_.indices.size() - 1);
  }

  ExprPtr delivered_by(const Edge& edge) {
    const ExprPtr& made = graph_.nodes[edge.producer].values[edge.value];
    if (is_constant(graph_, edge)) return made;
    const auto [stage, first] = places_.at(edge.producer);
    const size_t value = first + edge.value;
    if (stage == places_.at(edge.consumer).first && is_zero(*uniform_distance(edge.mapping)))
      return stage_.code.values.at(value);
    auto same = std::ranges::find_if(stage_.inputs, [&, from = stage](const Input& input) {
      return input.stage == from && input.value == value && input.mapping.is_equal(edge.mapping);
    });
    if (same == stage_.inputs.end()) {
      same = stage_.inputs.insert(same, {stage, value, edge.mapping});
      leaves_.push_back(make_leaf(Op::Operand, made->type, leaves_.size()));
    }
    return leaves_[static_cast<size_t>(same - stage_.inputs.begin())];
  }

  // A multiplexer over the edges that supply the operand. If they cover all iterations, one of them is the
  // default, and needs no test.
  ExprPtr operand_of(size_t number, size_t operand) {
    const Node& node = graph_.nodes[number];
    std::vector<size_t> edges = edges_where(
        graph_, [&](const Edge& edge) { return edge.consumer == number && edge.operand == operand; });
    std::stable_partition(edges.begin(), edges.end(),
                          [&](size_t edge) { return !is_constant(graph_, graph_.edges[edge]); });
    isl::set rest = node.domain;
    for (const size_t edge : edges) rest = rest.subtract(graph_.edges[edge].mapping.domain());
    ExprPtr value = rest.is_empty() ? nullptr : make_constant(node.operands[operand]);
    for (const size_t at : edges) {
      const Edge& edge = graph_.edges[at];
      value = !value ? delivered_by(edge)
                     : make_op(Op::Select,
                               {test_for(edge.mapping.domain(), node.domain), delivered_by(edge), value});
    }
    return value;
  }

  // The name of the user's array that the value belongs to. A copy has that of its original.
  std::string name_of(const Node& node, size_t value) const {
    const std::optional<Access>& label = node.labels[value];
    return label ? graph_.kernel.arrays[label->array].name : "part";
  }

  void add_node(size_t number) {
    const Node& node = graph_.nodes[number];
    if (node.stream) {
      stage_.ports.push_back(
          {node.stream->array, node.stream->order,
           node.kind == NodeKind::Sink ? std::optional(stage_.code.values.size()) : std::nullopt,
           offset_of(graph_.kernel, node.stream->array, node.stream->lanes[0], node.domain)});
    }
    std::map<size_t, ExprPtr> operands;
    const auto replace = [&](const ExprPtr& expr) {
      switch (expr->op) {
        case Op::Index: return index_for(node.indices[expr->slot], node.domain);
        case Op::Test: return test_for(node.tests[expr->slot], node.domain);
        case Op::Call: return guarded(expr, test_for(node.domain, everywhere(node)));
        case Op::Operand: break;
        default: return expr;
      }
      if (node.kind == NodeKind::Source) return make_leaf(Op::Variable, expr->type, stage_.ports.size() - 1);
      ExprPtr& known = operands[expr->slot];
      return known ? known : known = operand_of(number, expr->slot);
    };
    const std::vector<ExprPtr> values = rewrite(node.values, replace);
    for (size_t at = 0; at < values.size(); ++at) {
      stage_.code.values.push_back(values[at]);
      stage_.code.results.push_back({name_of(node, at), values[at]->type});
    }
    stage_.members.push_back({node.domain, count_of(node.domain),
                              std::ranges::count_if(in_evaluation_order(node.values), is_product)});
  }

  // All iterations that the hardware runs. The last tile of a systolic array may reach past the stage's own.
  isl::set everywhere(const Node& node) const {
    return group_.is_array ? node.domain.space().universe_set() : box_of(stage_.extents);
  }

  const Prdg& graph_;
  const StageNodes& group_;
  const Places& places_;
  Stage stage_;
  std::vector<ExprPtr> leaves_;  // By input.
};

}  // namespace

std::vector<Stage> build_stages(const Prdg& graph, const std::vector<StageNodes>& groups) {
  Places places;
  for (size_t stage = 0; stage < groups.size(); ++stage) {
    size_t values = 0;
    for (const size_t node : groups[stage].nodes) {
      places[node] = {stage, values};
      values += graph.nodes[node].values.size();
    }
  }
  std::vector<Stage> stages;
  stages.reserve(groups.size());
  for (const StageNodes& group : groups) stages.push_back(StageBuilder(graph, group, places).build());
  return stages;
}

}  // namespace kpnc::array_plan
