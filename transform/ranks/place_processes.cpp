#include "transform/ranks/place_processes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/math/graph.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "transform/ranks/sizes.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::ranks {
namespace {

constexpr size_t kMostRows = 256;
constexpr int64_t kFiringCost = 4;   // In operations: the waits and token moves of one firing.
constexpr double kByteCost = 0.125;  // In operations, for both the sender and the receiver.
constexpr unsigned long kBudgetPerCount = 200'000;

using Groups = std::vector<std::vector<size_t>>;

// The number of points at these sizes, or that of the bounding box if counting would take long.
int64_t points_of(const isl::set& symbolic, const ParameterValues& sizes) {
  const isl::set set = fix_parameters(symbolic, sizes);
  if (const std::optional<int64_t> count = within_budget(kBudgetPerCount, [&] { return count_points(set); }))
    return *count;
  double points = 1;
  for (size_t at = 0; at < rank_of(set); ++at)
    points *= static_cast<double>(to_int(greatest_of(set, at).sub(least_of(set, at))) + 1);
  return static_cast<int64_t>(std::min(points, 1e15));
}

int64_t firing_cost(const Kernel& kernel, const Process& process, const PlacementOptions& options) {
  std::optional<int64_t> stated;
  for (const ExprPtr& node : in_evaluation_order(roots_of(process))) {
    if (node->op != Op::Call) continue;
    const auto cost = options.costs.find(kernel.functions[node->slot].name);
    if (cost != options.costs.end()) stated = stated.value_or(0) + cost->second;
  }
  return kFiringCost + stated.value_or(tile::graph_cost(kernel, roots_of(process)));
}

// Arcs in both directions between the processes that call functions with the same state.
std::vector<Arc> arcs_of_states(const Network& network) {
  std::map<size_t, size_t> first_user;
  std::vector<Arc> arcs;
  for (size_t at = 0; at < network.processes.size(); ++at) {
    for (const ExprPtr& call : network.processes[at].calls) {
      const size_t first = first_user.emplace(*network.kernel.functions[call->slot].state, at).first->second;
      arcs.insert(arcs.end(), {{first, at}, {at, first}});
    }
  }
  return arcs;
}

Placement unplaced(const Network& network, const PlacementOptions& options) {
  Placement placement{.sizes = sizes_for_weighing(network.kernel, network.processes)};
  const Components families = strong_components(network.processes.size(), arcs_of_states(network));
  for (const Process& process : network.processes) {
    placement.processes.push_back({process.name,
                                   static_cast<double>(points_of(process.domain, placement.sizes)) *
                                       static_cast<double>(firing_cost(network.kernel, process, options)),
                                   process.stream.has_value(),
                                   families.of_vertex[placement.processes.size()]});
  }
  for (const Channel& channel : network.channels) {
    const int64_t bytes = channel.is_order_only ? 1 : bytes_of(channel.token, options.opaque_sizes);
    placement.channels.push_back({channel.name, channel.producer, channel.consumer,
                                  channel.is_self() ? 0 : points_of(channel.mapping.range(), placement.sizes),
                                  bytes});
  }
  return placement;
}

// The groups of processes that must share a rank, in dataflow order. The first has the sources and sinks, if
// there are any.
Groups groups_of(const Network& network) {
  std::vector<Arc> arcs = arcs_of(network.channels);
  std::ranges::copy(arcs_of_states(network), std::back_inserter(arcs));
  Groups groups(1);
  for (const std::vector<size_t>& cycle : strong_components(network.processes.size(), arcs).members) {
    const bool has_stream =
        std::ranges::any_of(cycle, [&](size_t at) { return network.processes[at].stream.has_value(); });
    if (!has_stream) groups.emplace_back();
    std::ranges::copy(cycle, std::back_inserter(has_stream ? groups.front() : groups.back()));
  }
  if (groups.size() > 1 && groups[0].empty()) groups.erase(groups.begin());
  return groups;
}

// loads[first][end]: the work of a rank that runs the groups first to end - 1, plus the cost of its traffic.
std::vector<std::vector<double>> loads_of(const Placement& placement, const Groups& groups) {
  std::vector<size_t> group_of(placement.processes.size());
  std::vector<double> work(groups.size());
  for (size_t at = 0; at < groups.size(); ++at) {
    for (const size_t process : groups[at]) {
      group_of[process] = at;
      work[at] += placement.processes[process].operations;
    }
  }
  std::vector<std::map<size_t, double>> traffic(groups.size());
  for (const Placement::Flow& channel : placement.channels) {
    const size_t from = group_of[channel.producer], to = group_of[channel.consumer];
    const double cost = kByteCost * static_cast<double>(channel.tokens) *
                        static_cast<double>(std::max<int64_t>(channel.token_bytes, 1));
    if (from == to) continue;
    traffic[from][to] += cost;
    traffic[to][from] += cost;
  }
  std::vector loads(groups.size(), std::vector<double>(groups.size() + 1));
  for (size_t first = 0; first < groups.size(); ++first) {
    for (size_t last = first; last < groups.size(); ++last) {
      double& load = loads[first][last + 1] = loads[first][last] + work[last];
      for (const auto& [other, cost] : traffic[last]) load += other >= first && other < last ? -cost : cost;
    }
  }
  return loads;
}

// For each number of ranks, cuts the groups into consecutive runs such that the heaviest run is as light as
// possible. By dynamic programming.
void add_rows(Placement& placement, const Groups& groups) {
  using Score = std::pair<double, double>;  // The heaviest load, and the sum of their squares.
  const std::vector<std::vector<double>> loads = loads_of(placement, groups);
  const size_t count = groups.size();
  std::vector<Score> best(count + 1, {INFINITY, INFINITY});
  best[0] = {0, 0};
  Groups starts;  // starts[rank][end]: where that rank's run begins.
  for (size_t ranks = 1; ranks <= std::min(count, kMostRows); ++ranks) {
    std::vector<Score> next(count + 1, {INFINITY, INFINITY});
    starts.emplace_back(count + 1);
    for (size_t end = ranks; end <= count; ++end) {
      for (size_t first = ranks - 1; first < end; ++first) {
        const double load = loads[first][end];
        const Score score{std::max(best[first].first, load), best[first].second + load * load};
        if (score < next[end]) std::tie(next[end], starts.back()[end]) = std::pair(score, first);
      }
    }
    best = next;
    std::vector<int>& row = placement.rows.emplace_back(placement.processes.size());
    for (size_t rank = ranks, end = count; rank-- > 0; end = starts[rank][end]) {
      for (size_t group = starts[rank][end]; group < end; ++group) {
        for (const size_t process : groups[group]) row[process] = static_cast<int>(rank);
      }
    }
  }
}

// The rank of each family that --place or a stream pins down.
std::map<size_t, int> places_of(const Network& network, const Placement& placement,
                                const PlacementOptions& options) {
  std::map<size_t, int> places;
  std::map<size_t, std::string> reasons;
  std::vector<std::string> names;
  for (const Placement::Member& process : placement.processes) {
    names.push_back(process.name);
    if (!process.is_stream) continue;
    places[process.family] = 0;
    reasons[process.family] = fmt::format("{} streams an array, and those are on rank 0", process.name);
  }
  for (const auto& [name, rank] : options.places) {
    const std::string request = fmt::format("--place {}={}", name, rank);
    const auto at = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    if (at == names.size()) {
      throw UserError("no-such-name", network.kernel.location, request + ": there is no such process",
                      fmt::format("The network has {}.", fmt::join(names, ", ")));
    }
    if (rank < 0 || rank >= static_cast<int64_t>(kMostRows))
      throw UserError("no-such-name", {}, request + ": there is no such rank",
                      fmt::format("Give one from 0 to {}.", kMostRows - 1));
    const size_t family = placement.processes[at].family;
    if (places.emplace(family, rank).first->second != rank)
      throw UserError("option-conflict", network.processes[at].location, request + ": " + reasons[family],
                      "Leave it out.");
    reasons.emplace(family, fmt::format("it shares a state with {}, which is on rank {}", name, rank));
  }
  return places;
}

}  // namespace

Placement place_processes(const Network& network, const PlacementOptions& options) {
  return run_pass("place-processes", [&] {
    Placement placement = unplaced(network, options);
    add_rows(placement, groups_of(network));
    const std::map<size_t, int> places = places_of(network, placement, options);
    for (const auto& [family, rank] : places) {
      while (std::ssize(placement.rows) <= rank) placement.rows.push_back(placement.rows.back());
    }
    int ranks = 0;
    for (std::vector<int>& row : placement.rows) {
      ++ranks;
      for (size_t at = 0; at < row.size(); ++at) {
        if (const auto place = places.find(placement.processes[at].family); place != places.end())
          row[at] = place->second % ranks;
      }
    }
    return placement;
  });
}

RankFigures figures_of(const Placement& placement, int ranks) {
  RankFigures figures{placement.sizes, std::vector<RankFigures::Rank>(static_cast<size_t>(ranks))};
  const auto rank_of_process = [&](size_t process) -> RankFigures::Rank& {
    return figures.ranks[static_cast<size_t>(placement.among(ranks)[process])];
  };
  for (size_t at = 0; at < placement.processes.size(); ++at) {
    rank_of_process(at).operations += placement.processes[at].operations;
    figures.longest_path = std::max(figures.longest_path, rank_of_process(at).operations);
  }
  int64_t all_sent = 0;  // Kept so that a sum too large for a report is refused.
  for (const Placement::Flow& channel : placement.channels) {
    RankFigures::Rank& sender = rank_of_process(channel.producer);
    if (&sender == &rank_of_process(channel.consumer)) continue;
    all_sent = add_bytes(all_sent, channel.tokens, channel.token_bytes);
    sender.bytes_sent += channel.tokens * channel.token_bytes;
  }
  return figures;
}

}  // namespace kpnc::ranks
