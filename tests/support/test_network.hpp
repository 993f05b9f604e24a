// The network of a Program, with what tests ask of it: counts, and a run against the interpreter.
#pragma once

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "analysis/dependences/dataflow.hpp"
#include "model/run/interpreter.hpp"
#include "model/run/simulator.hpp"
#include "tests/support/catch.hpp"
#include "transform/network/derive_network.hpp"

namespace kpnc::test {

using GraphPasses = std::vector<std::function<void(Prdg&)>>;

struct TestNetwork {
  // `first` run on the exact dataflow, ahead of the passes that the options select.
  explicit TestNetwork(Program given, const NetworkOptions& options = {}, const GraphPasses& first = {})
      : program(std::move(given)) {
    Prdg graph = find_dataflow(program);
    for (const auto& pass : first) pass(graph);
    network = derive_network(graph, options);
  }

  // The tokens that all channels hold together.
  int64_t storage(const ParameterValues& sizes = {}) const {
    int64_t total = 0;
    for (const Channel& channel : network.channels) total += evaluate(at_sizes(channel.size, sizes));
    return total;
  }

  ptrdiff_t channels_of_type(const std::string& start_of_name) const {
    return std::count_if(network.channels.begin(), network.channels.end(), [&](const Channel& channel) {
      return !channel.is_order_only && channel.classification.type_name().starts_with(start_of_name);
    });
  }

  ptrdiff_t self_channels() const {
    return std::count_if(network.channels.begin(), network.channels.end(),
                         [](const Channel& channel) { return channel.is_self(); });
  }

  ptrdiff_t processes_of_kind(NodeKind kind) const {
    return std::count_if(network.processes.begin(), network.processes.end(),
                         [&](const Process& process) { return process.kind == kind; });
  }

  // Whether the network gives the reference's bits on small random numbers, at `size` and at `min_size`.
  bool runs_exactly(const ParameterValues& sizes = {}, const LinkedCode& linked = {}) const {
    const Kernel& kernel = program.kernel;
    std::mt19937 random(7);
    RunData inputs{sizes};
    for (size_t number = 0; number < kernel.arrays.size(); ++number) {
      if (!kernel.arrays[number].is_input) continue;
      const Type& type = kernel.arrays[number].type;
      const auto bytes = static_cast<size_t>(type.bytes());
      std::vector<std::byte>& data = inputs.arrays[number];
      data.resize(bytes * static_cast<size_t>(evaluate(at_sizes(element_count(kernel, number), sizes))));
      for (size_t at = 0; at < data.size(); at += bytes) {
        store_value(type, make_number(type, static_cast<double>(random() % 50))->value, &data[at], bytes);
      }
    }
    Network tight = network;
    for (Channel& channel : tight.channels) channel.size = channel.min_size;
    const RunData expected = interpret(program, inputs, linked);
    return simulate(network, inputs, 1, linked).arrays == expected.arrays &&
           simulate(tight, inputs, 2, linked).arrays == expected.arrays;
  }

  Program program;
  Network network;
};

// The network after these passes and no others.
inline TestNetwork after(const Program& program, const GraphPasses& passes) {
  return TestNetwork(program, {.is_plain = true}, passes);
}

// The message with which the program is refused.
inline std::string refusal_of(const Program& program, const NetworkOptions& options = {}) {
  try {
    derive_network(find_dataflow(program), options);
  } catch (const UserError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace kpnc::test
