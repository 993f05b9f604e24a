#include "transform/region/work.hpp"

#include <map>

#include "transform/region/affine_form.hpp"
#include "transform/region/expressions.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::region_plan {
namespace {

constexpr int64_t kGuessedTrips = 16;
constexpr int64_t kCallCostPerElement = 40;
constexpr int64_t kTinyWork = 64;
constexpr int64_t kLongestShortLoop = 3;

ExprPtr trips_between(const ExprPtr& first, const ExprPtr& last, int64_t step) {
  ExprPtr trips = sum(make_op(Op::Sub, {last, first}), make_int64(step));
  if (step != 1) trips = make_op(Op::Div, {trips, make_int64(step)});
  return make_op(Op::Max, {trips, make_int64(0)});
}

// Sums and products in subscripts are as good as free, since the C compiler turns them into pointers that
// step.
int64_t cost_of(const Kernel& kernel, const Region& region) {
  std::vector<ExprPtr> values = region.values;
  for (const Store& store : region.stores) values.push_back(store.value);
  size_t accesses = region.stores.size();
  for (const ExprPtr& node : in_evaluation_order(roots_of(region))) {
    if (node->op == Op::Load) ++accesses;
    if (node->op == Op::Call || node->op == Op::Div || node->op == Op::Rem || is_library_function(node->op))
      values.push_back(node);
  }
  values = rewrite(values, [](const ExprPtr& node) {
    return node->op == Op::Load ? make_leaf(Op::Variable, node->type, node->slot) : node;
  });
  return tile::graph_cost(kernel, values) + static_cast<int64_t>(accesses);
}

class Estimate {
 public:
  Estimate(const RegionTree& tree, RegionSpan regions) : tree_(tree), changes_(tree, regions) {}

  bool has_guessed() const { return has_guessed_; }

  ExprPtr operations_in(RegionSpan regions) {
    int64_t fixed = 0;
    ExprPtr in_loops = make_int64(0);
    for (const Region& region : regions) {
      fixed += cost_of(tree_.kernel, region);
      if (is_check(region)) continue;
      ExprPtr inside = make_int64(1);
      if (is_loop(region)) inside = trips_of(region);
      if (region.kind == Region::Kind::Call) {
        const bool is_known = !changes_.form_of(region.values[0]).varies;
        in_loops = sum(in_loops, product(is_known ? region.values[0] : make_int64(kGuessedTrips),
                                         make_int64(kCallCostPerElement)));
      }
      inside = sum(product(inside, operations_in(region.body)), operations_in(region.otherwise));
      if (inside->op == Op::Constant) {
        fixed += whole_number(inside).value_or(kLargestParameter);
      } else {
        in_loops = sum(in_loops, inside);
      }
    }
    return sum(in_loops, make_int64(fixed));
  }

  // Records the counter's middle value, at which the bounds of inner loops are then estimated.
  ExprPtr trips_of(const Region& loop) {
    const std::vector<ExprPtr> bounds = rewrite(loop.values, [&](const ExprPtr& node) {
      return node->op == Op::Variable && middles_.contains(node->slot) ? middles_.at(node->slot) : node;
    });
    if (loop.kind == Region::Kind::Repeat || changes_.form_of(bounds[0]).varies ||
        changes_.form_of(bounds[1]).varies) {
      has_guessed_ = true;
      return make_int64(kGuessedTrips);
    }
    middles_[loop.memory] = make_op(Op::Div, {sum(bounds[0], bounds[1]), make_int64(2)});
    return trips_between(bounds[0], bounds[1], loop.step);
  }

 private:
  const RegionTree& tree_;
  Changes changes_;
  std::map<size_t, ExprPtr> middles_;
  bool has_guessed_ = false;
};

}  // namespace

std::vector<ExprPtr> work_of(const RegionTree& tree, const Region& loop) {
  Estimate estimate(tree, {&loop, 1});
  const ExprPtr guessed = estimate.trips_of(loop);
  return {holds_call(loop.values) ? guessed : trips_between(loop.values[0], loop.values[1], loop.step),
          with_safe_loads(tree, estimate.operations_in(loop.body))};
}

bool is_tiny(const RegionTree& tree, RegionSpan regions) {
  Estimate estimate(tree, regions);
  return whole_number(estimate.operations_in(regions)).value_or(kTinyWork) < kTinyWork &&
         !estimate.has_guessed();
}

bool is_short(const Region& loop) {
  return whole_number(trips_between(loop.values[0], loop.values[1], loop.step)).value_or(INT64_MAX) <=
         kLongestShortLoop;
}

}  // namespace kpnc::region_plan
