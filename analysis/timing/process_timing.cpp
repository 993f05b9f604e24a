#include "analysis/timing/process_timing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <unordered_map>

#include "analysis/math/graph.hpp"
#include "model/scalar/custom_operator.hpp"

namespace kpnc {
namespace {

// The cycle in which a value is ready. Nothing if the value does not depend on the leaf that is being traced.
using Ready = std::optional<int64_t>;
using LeafReady = std::function<Ready(const Expr&)>;

// A custom operator's latency counts for cycles, but says nothing of its combinational delay.
enum class Measure : uint8_t { Cycles, Delays };

class PathTimer {
 public:
  // `unnamed` gives the time of an operation that `latencies` lacks, and for Op::Call that of a linked
  // function.
  PathTimer(const Kernel& kernel, Measure measure, const Latencies& latencies,
            std::function<int64_t(Op)> unnamed)
      : latencies_(latencies), unnamed_(std::move(unnamed)) {
    for (const Function& function : kernel.functions) {
      if (function.custom && measure == Measure::Cycles) {
        functions_.push_back(function.custom->latency);
        continue;
      }
      std::vector<Ready> variables(function.variables.size(), 0);
      run(function.body, 0, variables);
      const Ready longest = function.is_linked  ? unnamed_(Op::Call)
                            : variables.empty() ? 0
                                                : std::ranges::max(variables);
      functions_.push_back(latencies.contains(function.name) ? latencies.at(function.name) : *longest);
    }
  }

  int64_t latency_of(const Expr& node) const {
    if (node.op == Op::Call) return functions_.at(node.slot);
    return node.op < Op::Select ? 0 : named_latency(latencies_, node.op).value_or(unnamed_(node.op));
  }

  std::vector<Ready> ready(const std::vector<ExprPtr>& roots, const LeafReady& leaf) const {
    std::unordered_map<const Expr*, Ready> times;
    for (const ExprPtr& node : in_evaluation_order(roots)) {
      Ready start = node->op <= Op::Element ? leaf(*node) : std::nullopt;
      for (const ExprPtr& operand : node->operands) start = std::max(start, times[operand.get()]);
      times[node.get()] = start ? Ready(*start + latency_of(*node)) : std::nullopt;
    }
    std::vector<Ready> result;
    for (const ExprPtr& root : roots) result.push_back(times[root.get()]);
    return result;
  }

 private:
  // Times a function's steps. A loop counts as one trip. `decided` is when the enclosing tests are known.
  void run(const std::vector<Step>& steps, Ready decided, std::vector<Ready>& variables) const {
    for (const Step& step : steps) {
      const std::vector<Ready> values = ready(step.values, [&](const Expr& leaf) {
        return leaf.op == Op::Variable || leaf.op == Op::Element ? variables[leaf.slot] : 0;
      });
      for (size_t at = 0; at < step.variables.size(); ++at) {
        Ready& variable = variables[step.variables[at]];
        variable = std::max(
            {variable, decided, step.kind == Step::Kind::Store ? std::ranges::max(values) : values[at]});
      }
      const Ready inside = step.kind == Step::Kind::If ? std::max(decided, values[0]) : decided;
      std::vector<Ready> otherwise = variables;
      run(step.body, inside, variables);
      run(step.tail, inside, step.kind == Step::Kind::If ? otherwise : variables);
      for (size_t at = 0; at < variables.size(); ++at) variables[at] = std::max(variables[at], otherwise[at]);
    }
  }

  Latencies latencies_;
  std::function<int64_t(Op)> unnamed_;
  std::vector<int64_t> functions_;
};

LeafReady from_operand(size_t operand) {
  return [=](const Expr& leaf) {
    return leaf.op == Op::Operand && leaf.slot == operand ? Ready(0) : std::nullopt;
  };
}

bool passes_along_a_row(const Channel& channel) {
  const size_t rank = channel.mapping.domain_tuple_dim();
  std::vector<size_t> outer(rank - 1);
  std::iota(outer.begin(), outer.end(), 0);
  const isl::map row_of = pick(rank, outer).as_map();
  return !channel.mapping.is_disjoint(row_of.apply_range(row_of.reverse()));
}

// When each leaf is ready. A value that a firing hands to the next few firings, as between the stages of a
// retimed nest, arrives in the cycle in which it was computed. Values on a recurrence arrive in cycle 0.
LeafReady arrivals_in(const Network& network, size_t number, const PathTimer& timer) {
  const Process& process = network.processes[number];
  std::vector<const Channel*> passed;
  std::vector<ExprPtr> values;
  for (const Channel& channel : network.channels) {
    if (channel.producer != number || !channel.is_self() || channel.is_order_only ||
        !passes_along_a_row(channel))
      continue;
    passed.push_back(&channel);
    values.push_back(process.values[channel.value]);
  }
  std::vector<Arc> arcs;
  std::vector<bool> feeds_itself;
  for (size_t from = 0; from < passed.size(); ++from) {
    const std::vector<Ready> paths = timer.ready(values, from_operand(passed[from]->operand));
    feeds_itself.push_back(paths[from].has_value());
    for (size_t to = 0; to < passed.size(); ++to) {
      if (paths[to]) arcs.push_back({from, to});
    }
  }
  const auto arrivals = std::make_shared<std::vector<Ready>>(process.operands.size(), 0);
  LeafReady leaves = [=](const Expr& leaf) { return leaf.op == Op::Operand ? (*arrivals)[leaf.slot] : 0; };
  for (const std::vector<size_t>& members : strong_components(passed.size(), arcs).members) {
    if (members.size() > 1 || feeds_itself[members[0]]) continue;
    Ready& arrival = (*arrivals)[passed[members[0]]->operand];
    arrival = std::max(arrival, timer.ready({values[members[0]]}, leaves)[0]);
  }
  return leaves;
}

ProcessTiming time_process(const Network& network, size_t number, const PathTimer& timer) {
  const Process& process = network.processes[number];
  const std::vector<ExprPtr> roots = roots_of(process);
  const std::vector<Ready> earliest = timer.ready(roots, arrivals_in(network, number, timer));
  ProcessTiming timing;
  for (const Ready& root : earliest) timing.latency = std::max(timing.latency, root.value_or(0));
  for (const ExprPtr& call : process.calls)
    timing.interval = std::max(timing.interval, timer.latency_of(*call));

  for (size_t at = 0; at < network.channels.size(); ++at) {
    const Channel& channel = network.channels[at];
    if (channel.producer != number || !channel.is_self()) continue;
    timing.forwarding[at] = {};
    if (channel.is_order_only) continue;
    const std::vector<Ready> paths = timer.ready(roots, from_operand(channel.operand));
    int64_t read = timing.latency;
    for (size_t root = 0; root < roots.size(); ++root) {
      if (paths[root]) read = std::min(read, *earliest[root] - *paths[root]);
    }
    timing.forwarding[at].cycles =
        std::max<int64_t>(earliest[process.calls.size() + channel.value].value_or(0) - read, 1);
  }
  return timing;
}

void check_names(const Kernel& kernel, const Latencies& latencies, std::string_view option) {
  for (const auto& [name, cycles] : latencies) {
    if (op_named(name) >= Op::Select || std::ranges::count(kernel.functions, name, &Function::name) != 0)
      continue;
    throw UserError(
        "no-such-name", kernel.location,
        fmt::format("{}: {} is neither an operation nor a function of {}", option, name, kernel.name),
        "Operations have names such as add, sub, mul, div, sqrt, min, abs and convert.");
  }
}

}  // namespace

std::optional<int64_t> named_latency(const Latencies& latencies, Op op) {
  std::string name(name_of(op));
  if (!latencies.contains(name) && name.ends_with("_sat")) name.resize(name.size() - 4);
  return latencies.contains(name) ? std::optional(latencies.at(name)) : std::nullopt;
}

void check_latencies(const Kernel& kernel, const Latencies& latencies) {
  check_names(kernel, latencies, "--latency");
}

OperationDelays operation_delays(const Kernel& kernel, const Latencies& delays) {
  check_names(kernel, delays, "--delay");
  const int64_t adder = delays.contains("add") ? delays.at("add") : 1;
  const int64_t converter = delays.contains("convert") ? delays.at("convert") : 0;
  const auto unnamed = [=](Op op) {
    if (op == Op::Sub || op == Op::SubSat) return adder;
    return op == Op::Reinterpret ? 0 : is_conversion(op) ? converter : 1;
  };
  return [timer = PathTimer(kernel, Measure::Delays, delays, unnamed)](const Expr& node) {
    return timer.latency_of(node);
  };
}

std::vector<ProcessTiming> time_processes(const Network& network, const Latencies& latencies) {
  check_latencies(network.kernel, latencies);
  const PathTimer timer(network.kernel, Measure::Cycles, latencies, [](Op) { return 0; });
  std::vector<ProcessTiming> timings;
  for (size_t at = 0; at < network.processes.size(); ++at)
    timings.push_back(time_process(network, at, timer));
  return timings;
}

}  // namespace kpnc
