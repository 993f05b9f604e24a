#include "transform/network/derive_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/channels/reason.hpp"
#include "analysis/channels/sizing.hpp"
#include "analysis/dependences/traffic.hpp"
#include "model/network/print_network.hpp"
#include "model/network/verify_network.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/support/work_limit.hpp"
#include "transform/deadline/plan_deadline.hpp"
#include "transform/network/borders.hpp"
#include "transform/network/copies.hpp"
#include "transform/network/dead_firings.hpp"
#include "transform/network/densify.hpp"
#include "transform/network/merge.hpp"
#include "transform/network/order.hpp"
#include "transform/network/rate.hpp"
#include "transform/network/reuse.hpp"
#include "transform/network/size_overrides.hpp"
#include "transform/network/split.hpp"
#include "transform/network/stripe_network.hpp"
#include "transform/network/taps.hpp"
#include "transform/network/tidy.hpp"
#include "transform/operators/map_operators.hpp"

namespace kpnc {
namespace {

constexpr unsigned long kPassBudgetPerEdge = 2'000'000;
constexpr unsigned long kScheduleBudgetPerEdge = 500'000;

// No pass is needed for a right result, so one that takes too long is left out, with a note.
void try_pass(PassName name, Prdg& graph, const std::function<void(Prdg&)>& pass) {
  run_pass(name, graph, [&](Prdg& kept) {
    std::optional<Prdg> changed = within_budget(kPassBudgetPerEdge * (kept.edges.size() + 1), [&] {
      Prdg copy = kept;
      pass(copy);
      return copy;
    });
    if (changed) {
      kept = std::move(*changed);
    } else {
      kept.kernel.notes.push_back({kept.kernel.location,
                                   fmt::format("the pass '{}' took too long and was left out", name.text),
                                   "pass-left-out"});
    }
  });
}

void pin_orders(Prdg& graph, const NetworkOptions& options) {
  run_pass("pin-orders", graph, [&](Prdg& it) { pin_stream_orders(it, options.orders); });
}

void remove_needless_work(Prdg& graph, const NetworkOptions& options, Network& network) {
  network.before_copy_propagation = count_traffic(graph);
  run_pass("tidy", graph, tidy);
  // Copies first: once a constant is folded into a copy, that statement is no longer a copy.
  try_pass("copies", graph, propagate_copies);
  try_pass("constants", graph, rematerialise_constants);
  try_pass("dead-firings", graph, [&](Prdg& it) { remove_dead_firings(it, !options.wishes.is_plain()); });
  network.after_copy_propagation = count_traffic(graph);
}

void choose_orders(Prdg& graph, const NetworkOptions& options) {
  pin_orders(graph, options);
  try_pass("orders", graph, [&](Prdg& free) { follow_neighbours(free, options.orders); });
  try_pass("merge-chains", graph, merge_elementwise_chains);
}

void reuse_tokens(Prdg& graph) {
  try_pass("reuse-reads", graph, reuse_previous_reads);
  try_pass("split", graph, split_reordering_edges);
  try_pass("reuse-operands", graph, reuse_across_operands);
  try_pass("join", graph, join_parallel_edges);
  verify(graph, "optimisation");
}

void optimise(Prdg& graph, const NetworkOptions& options, Network& network) {
  remove_needless_work(graph, options, network);
  // This merge goes by the program's loop bodies, so it comes before any loop is permuted.
  try_pass("merge-lines", graph, merge_straight_lines);
  try_pass("densify", graph, densify_intricate_edges);
  try_pass("borders", graph, route_borders);
  choose_orders(graph, options);

  // Taps before reuse: taps store each line of a window once, where reuse-reads would store some lines twice.
  try_pass("taps", graph, add_taps);
  try_pass("merge-chains", graph, merge_elementwise_chains);
  reuse_tokens(graph);
}

// Runs after merging, which forms the blocks to match in, and before retiming and striping, which count and
// copy the final operations.
void use_operators(Prdg& graph, const NetworkOptions& options, Network& network) {
  if (!options.operators) return;
  run_pass("operators", graph, [&](Prdg& it) {
    network.operator_cover = std::make_shared<OperatorCover>(map_operators(it, *options.operators));
  });
}

// --delay may name a library operator that was matched nowhere. That is no error, so drop its entry.
NetworkOptions without_idle_delays(NetworkOptions options, const OperatorLibrary& library,
                                   const Kernel& kernel) {
  for (const OperatorPtr& custom : library.operators) {
    if (std::ranges::count(kernel.functions, custom->name, &Function::name) == 0)
      options.delays.erase(custom->name);
  }
  return options;
}

// The list of passes under --delay or --deadline. A timed nest must keep its own iterations, so no border or
// tap is merged into it.
DeadlinePlan optimise_for_time(Prdg& graph, NetworkOptions options, Network& network) {
  if (!options.is_plain) remove_needless_work(graph, options, network);
  try_pass("merge-bodies", graph, merge_whole_bodies);
  if (options.is_plain) {
    pin_orders(graph, options);
  } else {
    try_pass("densify", graph, densify_intricate_edges);
    choose_orders(graph, options);
  }
  use_operators(graph, options, network);
  if (options.operators) options = without_idle_delays(options, *options.operators, graph.kernel);
  TimedNests nests;
  run_pass("retime", graph, [&](Prdg& it) { nests = plan_deadline(it, options); });
  verify(graph, "retiming");
  const auto stripe = [&](Prdg& retimed) {
    std::optional<DeadlinePlan> plan;
    run_pass("stripe", retimed, [&](Prdg& it) { plan = stripe_as_planned(it, nests, options); });
    return plan;
  };

  if (!options.is_plain) {
    try_pass("taps", graph, add_separate_taps);
    // Reuse adds edges from a nest to itself, which may rule out the planned lanes. So try it on a copy.
    Prdg reusing = graph;
    reuse_tokens(reusing);
    if (std::optional<DeadlinePlan> plan = stripe(reusing)) {
      graph = std::move(reusing);
      return *plan;
    }
    try_pass("split", graph, split_reordering_edges);
  }
  const std::optional<DeadlinePlan> plan = stripe(graph);
  ensure(plan.has_value(), "the emitted nests meet the deadline");
  return *plan;
}

// Retiming cannot cut through an operator, so a deadline may need the plain operations.
DeadlinePlan meet_deadline(Prdg& graph, const NetworkOptions& options, Network& network) {
  if (!options.operators || !options.deadline) return optimise_for_time(graph, options, network);
  const Prdg start = graph;
  NetworkOptions plain = without_idle_delays(options, *options.operators, graph.kernel);
  plain.operators = nullptr;
  try {
    return optimise_for_time(graph, options, network);
  } catch (const UserError& with_operators) {
    graph = start;
    network = {};
    graph.kernel.notes.push_back({graph.kernel.location,
                                  "the custom operators are left out: retiming cannot cut them, and with "
                                  "them the deadline is missed",
                                  "operators-unused"});
    try {
      return optimise_for_time(graph, plain, network);
    } catch (const UserError&) {
      // Without delays of their own, operators are no faster than plain operations, and the plain refusal
      // gives the best time. Otherwise report the first refusal.
      if (plain.delays == options.delays) throw;
      throw UserError(with_operators);
    }
  }
}

std::vector<Channel> classified_channels(const Prdg& graph, Classifier classifier) {
  std::vector<Channel> channels;
  for (const Edge& edge : graph.edges) {
    const std::vector<Type>& operands = graph.nodes[edge.consumer].operands;
    Channel channel{edge, edge.operand < operands.size() ? operands[edge.operand] : Type(Kind::I32),
                    limited(edge.read_at, [&] { return classify(edge.mapping, classifier); })};
    channel.reason = limited(edge.read_at, [&] { return explain(graph, edge, channel.classification); });
    if (channel.name.empty()) channel.name = fmt::format("c{}", channels.size());
    channels.push_back(channel);
  }
  return channels;
}

FusedSchedule one_schedule(const Prdg& graph) {
  std::vector<size_t> nodes(graph.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  const std::optional<FusedSchedule> schedule = within_budget(
      kScheduleBudgetPerEdge * (graph.edges.size() + 1), [&] { return fuse_schedules(graph, nodes); });
  if (!schedule)
    throw UserError("too-intricate", graph.kernel.location,
                    "the processes' loops do not fuse into one sequential schedule",
                    "Fix the sizes with --param, or choose another format.");
  return *schedule;
}

// On entry, `network` holds only the passes' reports.
Network with_channels(Network network, const Prdg& graph, const NetworkOptions& options) {
  network.kernel = graph.kernel;
  network.channels = classified_channels(graph, options.classifier);
  const std::optional<FusedSchedule> schedule =
      options.wants_one_schedule ? std::optional(one_schedule(graph)) : std::nullopt;
  size_channels(graph, network.channels, schedule);
  for (const Node& node : graph.nodes) {
    network.processes.push_back(
        {node, schedule ? std::optional(schedule->at(network.processes.size())) : std::nullopt});
  }
  for (Channel& channel : network.channels) {
    if (channel.declared_size) channel.size = *channel.declared_size;
  }
  return network;
}

}  // namespace

Network derive_network(const Prdg& dataflow, const NetworkOptions& options) {
  Prdg graph = dataflow;
  Network network;
  if (options.is_timed()) {
    network.deadline_plan = std::make_shared<DeadlinePlan>(meet_deadline(graph, options, network));
  } else {
    if (options.is_plain) {
      pin_orders(graph, options);
    } else {
      optimise(graph, options, network);
    }
    use_operators(graph, options, network);
    if (options.stripe) {
      run_pass("stripe", graph, [&](Prdg& it) { stripe_network(it, *options.stripe); });
      verify(graph, "striping");
    } else if (!options.wishes.rates.empty() || options.wishes.is_video) {
      run_pass("stripe", graph, [&](Prdg& it) { stripe_to_rate(it, options.wishes, options.largest_sizes); });
    }
  }
  network = run_pass("channels", [&] { return with_channels(std::move(network), graph, options); });
  run_pass("override-sizes", network, [&](Network& it) { override_sizes(it, options.sizes); });
  return network;
}

}  // namespace kpnc
