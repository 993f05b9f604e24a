// Derives networks from MATLAB text, and checks them against the reference.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "analysis/dependences/dataflow.hpp"
#include "frontend/matlab/matlab.hpp"
#include "model/run/interpreter.hpp"
#include "model/run/simulator.hpp"
#include "tests/support/catch.hpp"
#include "transform/network/derive_network.hpp"

namespace kpnc::test {

inline ArgumentSpec array(const std::string& name, Extent rows, Extent columns, Kind kind = Kind::I32) {
  return {.name = name, .type = kind, .shape = {std::move(rows), std::move(columns)}};
}

struct Derived {
  Derived(const std::string& source, const std::vector<ArgumentSpec>& arguments = {},
          const NetworkOptions& options = {})
      : program(
            matlab::read_program(std::make_shared<SourceFile>(SourceFile{"kernel.m", source}), {arguments})),
        network(derive_network(find_dataflow(program), options)) {}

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

// The message with which the kernel is refused.
inline std::string refusal(const std::string& source, const std::vector<ArgumentSpec>& arguments = {},
                           const NetworkOptions& options = {}) {
  try {
    Derived(source, arguments, options);
  } catch (const UserError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace kpnc::test
