#include "transform/deadline/count_costs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/polyhedra/loop_nest.hpp"
#include "transform/deadline/retime.hpp"
#include "transform/network/stripe.hpp"

namespace kpnc {
namespace {

// By lane: firing of the process -> firing of the nest before it was striped
std::vector<isl::multi_aff> lanes_of(const NestPlan& nest, const Striping& striping) {
  const isl::set firings =
      retimed_firings(nest.iterations, nest.shift, static_cast<int64_t>(nest.stages.size()));
  if (striping.factor == 1) return {firings.space().identity_multi_aff_on_domain()};
  std::vector<isl::multi_aff> lanes;
  for (int64_t lane = 0; lane < striping.factor; ++lane)
    lanes.push_back(lane_iteration(firings, striping, lane));
  return lanes;
}

std::vector<Phase> phases_of(const NestPlan& nest, const isl::set& firings,
                             const std::vector<isl::multi_aff>& lanes) {
  std::vector<Phase> phases = {{"", firings, std::vector<std::vector<int64_t>>(nest.stages.size())}};
  for (size_t stage = 0; stage < nest.stages.size(); ++stage) {
    const isl::set of_stage =
        nest.iterations.preimage(stage_iteration(rank_of(firings), nest.shift, static_cast<int64_t>(stage)));
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      const isl::set busy = of_stage.preimage(lanes[lane]);
      for (size_t at = phases.size(); at-- > 0;) {
        if (phases[at].firings.is_disjoint(busy)) continue;
        if (const isl::set idle = phases[at].firings.subtract(busy); !idle.is_empty()) {
          phases.push_back({"", idle.coalesce(), phases[at].lanes, phases[at].operations});
          phases[at].firings = phases[at].firings.intersect(busy).coalesce();
        }
        phases[at].lanes[stage].push_back(static_cast<int64_t>(lane));
        phases[at].operations += static_cast<int64_t>(nest.stages[stage].size());
      }
    }
  }
  return phases;
}

// Sorts the phases by their first firing, and names them. The one with the most operations is the kernel.
std::vector<Phase> named_in_order(const std::vector<Phase>& phases) {
  std::map<std::vector<int64_t>, Phase> by_start;
  for (const Phase& phase : phases) by_start.emplace(first_sample(phase.firings).point, phase);
  std::vector<Phase> ordered;
  for (const auto& [start, phase] : by_start) ordered.push_back(phase);
  const auto kernel =
      static_cast<size_t>(std::ranges::max_element(ordered, {}, &Phase::operations) - ordered.begin());
  for (size_t at = 0; at < ordered.size(); ++at) {
    ordered[at].name = at < kernel   ? fmt::format("prologue{}", at + 1)
                       : at > kernel ? fmt::format("epilogue{}", at - kernel)
                                     : "kernel";
  }
  return ordered;
}

std::vector<IndexExpr> iteration_of(const NestPlan& nest, const std::vector<isl::multi_aff>& lanes) {
  const size_t rank = rank_of(nest.iterations);
  const isl::set anywhere = nest.iterations.space().universe_set();
  std::vector<IndexExpr> iteration;
  for (int loop = 0; loop < static_cast<int>(rank); ++loop) {
    IndexExpr counter = index_value(lanes[0].at(loop), anywhere);
    const int64_t step =
        lanes.size() == 1 ? 0 : to_int(lanes[1].at(loop).sub(lanes[0].at(loop)).constant_val());
    const IndexExpr by_lane = IndexExpr(std::abs(step)) * IndexExpr::counter(rank);
    counter = step < 0 ? counter - by_lane : counter + by_lane;
    const bool is_retimed = nest.stages.size() > 1 && iteration.size() == nest.shift.loop;
    iteration.push_back(is_retimed ? counter - nest.shift.steps * IndexExpr::counter(rank + 1) : counter);
  }
  return iteration;
}

}  // namespace

DeadlinePlan count_costs(const Prdg& graph, DeadlinePlan plan, const OperationDelays& delays) {
  for (NestPlan& nest : plan.nests) {
    const auto node = std::ranges::find(graph.nodes, nest.process, &Node::name);
    ensure(node != graph.nodes.end(), "a nest that was timed is a process");
    const std::optional<int64_t> firings = count_points(node->domain);
    if (!firings)
      throw UserError("too-large", nest.location, "this nest has too many firings to time",
                      "Choose smaller sizes.");
    const std::vector<isl::multi_aff> lanes = lanes_of(nest, node->striping);
    nest.phases = named_in_order(phases_of(nest, node->domain, lanes));
    nest.iteration = iteration_of(nest, lanes);
    nest.cost = {cycle_period(body_graph(*node, delays)), *firings};
    for (const Phase& phase : nest.phases) nest.cost.code_size += phase.operations;
    plan.emitted = plan.emitted + nest.cost;
  }
  return plan;
}

}  // namespace kpnc
