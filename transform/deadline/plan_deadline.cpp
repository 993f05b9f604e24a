#include "transform/deadline/plan_deadline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/dependences/dependences.hpp"
#include "analysis/math/graph.hpp"
#include "model/network/verify_network.hpp"
#include "transform/deadline/count_costs.hpp"
#include "transform/deadline/search.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/stripe.hpp"
#include "transform/network/stripe_network.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {
namespace {

// About a second.
constexpr int64_t kMostExhaustiveEffort = 4'000'000;
// This leaves room in 64 bits for prologues, and for the sum over all nests.
constexpr int64_t kMostIterations = int64_t{1} << 48;

isl::val stride_of(const isl::set& domain, size_t loop) {
  return domain.apply(pick(rank_of(domain), {loop}).as_map()).stride(0);
}

// Rewrites each strided loop from `first` on to count 0, 1, 2, ... A statement outside all loops gets a loop
// of one iteration, so that it can be retimed.
void count_steps(Prdg& graph, size_t number, size_t first) {
  const isl::set domain = graph.nodes[number].domain;
  const size_t rank = rank_of(domain);
  if (rank == 0) return reindex(graph, number, constant_on(0, 0).as_map(), {{"step"}});
  std::vector<Counter> counters = graph.nodes[number].counters;
  std::vector<isl::pw_aff> steps;
  bool has_stride = false;
  for (size_t loop = 0; loop < rank; ++loop) {
    const isl::val stride = stride_of(domain, loop);
    steps.emplace_back(coordinate(rank, loop));
    if (loop < first || stride.le(1)) continue;
    steps.back() = steps.back().add_constant(least_of(domain, loop).neg()).scale_down(stride).floor();
    counters[loop] = {counters[loop].name + "_step"};
    has_stride = true;
  }
  if (has_stride) reindex(graph, number, tuple_of(domain, steps).as_map(), counters);
}

// `steps` is a set in the coordinates that count_steps gives `domain`. Converts its outer `count` coordinates
// back to the original counters.
isl::set with_outer_counters(const isl::set& steps, const isl::set& domain, size_t count) {
  std::vector<isl::pw_aff> counters;
  for (size_t loop = 0; loop < rank_of(steps); ++loop) {
    counters.emplace_back(coordinate(rank_of(steps), loop));
    if (loop >= count) continue;
    if (const isl::val stride = stride_of(domain, loop); stride.gt(1))
      counters.back() = counters.back().scale(stride).add_constant(least_of(domain, loop));
  }
  return steps.apply(tuple_of(steps, counters).as_map());
}

std::string cargo_of(const Prdg& graph, const Edge& edge) {
  if (edge.is_order_only) return "the state of a function";
  const std::optional<Access>& label = graph.nodes[edge.producer].labels[edge.value];
  return label ? graph.kernel.arrays[label->array].name : "a value";
}

Recurrences recurrences_of(const NestGraph& nest) { return {distances_of(nest), shortest_schedule(nest)}; }

std::vector<std::vector<ExprPtr>> stages_of(const NestGraph& nest, const Retiming& retiming) {
  std::vector<std::vector<ExprPtr>> stages(static_cast<size_t>(retiming.stages));
  for (size_t vertex = 0; vertex < nest.vertices.size(); ++vertex) {
    const auto stage = static_cast<size_t>(retiming.stages > 1 ? retiming.stage_of[vertex] : 0);
    if (nest.vertices[vertex].is_operation) stages[stage].push_back(nest.vertices[vertex].expr);
  }
  return stages;
}

class Planner {
 public:
  Planner(Prdg& graph, const NetworkOptions& options)
      : graph_(graph),
        options_(options),
        stepped_(graph),
        delays_(operation_delays(graph.kernel, options.delays)),
        components_(strong_components(graph.nodes.size(), arcs_of(graph.edges))) {}

  TimedNests plan() && {
    for (size_t number = 0; number < graph_.nodes.size(); ++number) add_if_nest(number);
    if (options_.deadline) {
      const Choice choice = choose(*options_.deadline);
      for (size_t at = 0; at < spaces_.size(); ++at) apply(at, choice.designs[at]);
      tidy(graph_);
    }
    return std::move(result_);
  }

 private:
  void add_if_nest(size_t number) {
    const Node& node = graph_.nodes[number];
    if (stages_of(body_graph(node, delays_), {})[0].empty()) return;
    count_steps(stepped_, number, 0);
    NestGraph nest = body_graph(stepped_.nodes[number], delays_);
    NestPlan plan{.process = node.name,
                  .location = node.statements.empty() ? node.location : node.statements[0],
                  .counters = node.counters,
                  .iterations = node.domain,
                  .stages = stages_of(nest, {})};
    const std::optional<int64_t> iterations = count_points(node.domain);
    if (!iterations || *iterations > kMostIterations)
      throw UserError("too-large", plan.location, "this nest has too many iterations to time",
                      "Choose smaller sizes.");
    const Cost cost{cycle_period(nest), *iterations, static_cast<int64_t>(plan.stages[0].size())};

    size_t first_free_loop = loops_in_cycle(number, plan);
    if (const std::optional<VaryingDistance> fault = add_recurrences(nest, stepped_, number)) {
      const Edge& edge = graph_.edges[fault->edge];
      plan.obstacle = {edge.read_at,
                       fmt::format("the nest at line {} is not uniform: this read takes {} from line {} at "
                                   "distances that vary, such as ({}) and ({})",
                                   plan.location.line, cargo_of(graph_, edge), edge.written_at.line,
                                   fmt::join(fault->one, ","), fmt::join(fault->another, ",")),
                       "not-retimed"};
      first_free_loop = nest.depth;
    } else {
      plan.as_written = plan.as_retimed = recurrences_of(nest);
    }
    if (options_.deadline) {
      if (first_free_loop >= nest.depth) graph_.kernel.notes.push_back(*plan.obstacle);
      spaces_.emplace_back(std::move(nest), stepped_.nodes[number].domain, cost, first_free_loop,
                           options_.stripe);
    }
    numbers_.push_back(number);
    result_.plan.original = result_.plan.original + cost;
    result_.plan.nests.push_back(std::move(plan));
  }

  // How many outer loops the node shares with the other nodes of its cycle. Those loops must stay as they
  // are. Inside them the node waits for no other, and may change its order. Sets the plan's obstacle.
  size_t loops_in_cycle(size_t number, NestPlan& plan) const {
    const Node& node = graph_.nodes[number];
    size_t shared = 0;
    for (const size_t other : components_.members[components_.of_vertex[number]]) {
      if (other != number)
        shared = std::max(shared, common_loops(node.position, graph_.nodes[other].position));
    }
    if (shared == 0) return 0;
    const Edge& edge = graph_.edges[edges_where(graph_, [&](const Edge& arrival) {
      return arrival.consumer == number && !arrival.is_self() &&
             components_.of_vertex[arrival.producer] == components_.of_vertex[number];
    })[0]];
    plan.obstacle = {
        edge.read_at,
        fmt::format("the nest at line {} is not uniform over {}: it takes {} from another process, "
                    "at line {}, which depends on it in turn",
                    plan.location.line, node.counters[shared - 1].name, cargo_of(graph_, edge),
                    edge.written_at.line),
        "not-retimed"};
    return shared;
  }

  Choice choose(int64_t deadline) {
    DeadlinePlan& plan = result_.plan;
    plan.deadline = deadline;
    plan.greedy = search_greedily(spaces_, Technique::Both, deadline).back().cost;
    int64_t effort = 0;
    for (const DesignSpace& space : spaces_) effort += space.effort();
    // Only the exhaustive search can tell that a deadline is out of reach.
    plan.is_exhaustive = effort <= kMostExhaustiveEffort || plan.greedy.time() > deadline;
    Choice best;
    for (const Technique technique : {Technique::Retiming, Technique::Striping, Technique::Both}) {
      const std::vector<Choice> choices = plan.is_exhaustive ? search_exhaustively(spaces_, technique)
                                                             : search_greedily(spaces_, technique, deadline);
      best = best_of(choices, deadline);
      Alternative& alternative = plan.alternatives.emplace_back(Alternative{technique, {}, best.cost});
      for (const Choice& choice : choices) alternative.designs.push_back(choice.cost);
    }
    if (best.cost.time() > deadline) refuse(best, deadline);
    return best;
  }

  [[noreturn]] void refuse(const Choice& fastest, int64_t deadline) const {
    const std::string cause = fmt::format(
        "the deadline of {} cannot be met: the best time possible is {}, with {} cycles of period {}",
        deadline, fastest.cost.time(), fastest.cost.cycles, fastest.cost.period);
    const std::string way_out = fmt::format("Give --deadline {} or more", fastest.cost.time());
    std::optional<size_t> hindered;
    for (size_t at = 0; at < spaces_.size(); ++at) {
      const bool is_slower =
          !hindered || fastest.designs[at].cost.time() > fastest.designs[*hindered].cost.time();
      if (result_.plan.nests[at].obstacle && is_slower) hindered = at;
    }
    if (!hindered)
      throw UserError("deadline-missed", graph_.kernel.location, cause, way_out + ", or shorter delays.");
    const Note& obstacle = *result_.plan.nests[*hindered].obstacle;
    throw UserError("deadline-missed", obstacle.location, fmt::format("{}; {}", obstacle.text, cause),
                    way_out + ", or write the nest as one loop body with dependences at constant distances.");
  }

  void apply(size_t at, const Design& design) {
    NestPlan& plan = result_.plan.nests[at];
    result_.stripings[plan.process] = design.striping;
    if (design.is_as_written()) return;
    const DesignSpace& space = spaces_[at];
    const Retiming retiming = space.retiming_of(design);
    // The other processes of a cycle keep their outer counters, so this nest must too, for one schedule to
    // order them all.
    plan.iterations = with_outer_counters(space.iterations(), plan.iterations, space.first_free_loop());
    count_steps(graph_, numbers_[at], space.first_free_loop());
    retime(graph_, numbers_[at], space.nest(), retiming, plan.iterations);
    plan.counters = graph_.nodes[numbers_[at]].counters;
    plan.as_retimed = recurrences_of(retimed(space.nest(), retiming));
    plan.stages = stages_of(space.nest(), retiming);
    plan.shift = retiming.shift;
  }

  Prdg& graph_;
  const NetworkOptions& options_;
  // A copy of the graph in which loops have unit steps. In graph_, only the nests that change get those.
  Prdg stepped_;
  OperationDelays delays_;
  Components components_;
  std::vector<size_t> numbers_;  // By nest: its node, and its designs.
  std::vector<DesignSpace> spaces_;
  TimedNests result_;
};

bool allows_stripings(const Prdg& graph, const TimedNests& nests) {
  return std::all_of(graph.edges.begin(), graph.edges.end(), [&](const Edge& edge) {
    const Node& node = graph.nodes[edge.consumer];
    const auto chosen = nests.stripings.find(node.name);
    if (!edge.is_self() || chosen == nests.stripings.end() || chosen->second.factor == 1) return true;
    const isl::map firing = striped_firing(node.domain, chosen->second);
    return edge.mapping.apply_domain(firing).apply_range(firing).is_disjoint(
        lex_before(rank_of(node.domain)));
  });
}

}  // namespace

TimedNests plan_deadline(Prdg& graph, const NetworkOptions& options) {
  if (const std::vector<std::string>& symbols = graph.kernel.parameters; !symbols.empty()) {
    throw UserError("symbolic-sizes", graph.kernel.location,
                    fmt::format("{} needs fixed sizes to count cycles, but {} {} symbolic",
                                options.deadline ? "--deadline" : "--delay", fmt::join(symbols, ", "),
                                symbols.size() == 1 ? "is" : "are"),
                    fmt::format("Add --param {}=..., or give data with --input.", symbols[0]));
  }
  return Planner(graph, options).plan();
}

std::optional<DeadlinePlan> stripe_as_planned(Prdg& graph, const TimedNests& nests,
                                              const NetworkOptions& options) {
  if (!allows_stripings(graph, nests)) return std::nullopt;
  int64_t factor = options.stripe.value_or(1);
  std::map<size_t, Striping> chosen;
  for (size_t number = 0; number < graph.nodes.size(); ++number) {
    const auto striping = nests.stripings.find(graph.nodes[number].name);
    if (striping == nests.stripings.end()) continue;
    chosen[number] = striping->second;
    factor = std::max(factor, striping->second.factor);
  }
  if (factor > 1) stripe_network(graph, factor, chosen);
  verify(graph, "striping");
  DeadlinePlan plan = count_costs(graph, nests.plan, operation_delays(graph.kernel, options.delays));
  if (plan.deadline && plan.emitted.time() > *plan.deadline) return std::nullopt;
  return plan;
}

}  // namespace kpnc
