#include "transform/circuit/hardware_timing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/timing/process_timing.hpp"
#include "transform/circuit/build_circuit.hpp"

namespace kpnc {
namespace {

std::vector<std::string> sentences_on(const Unbuilt& unbuilt) {
  std::set<std::pair<int, std::string>> causes;
  for (const auto& [node, note] : unbuilt) causes.emplace(note.location.line, note.text);
  std::vector<std::string> sentences;
  for (const auto& [line, cause] : causes)
    sentences.push_back(
        fmt::format("Line {}: {}. It takes no cycle unless --latency names it.", line, cause));
  return sentences;
}

}  // namespace

NetworkTiming hardware_timing(const Network& network, CircuitOptions options) {
  // These defaults stay for calls with state, and for the parts that never fire at these sizes.
  NetworkTiming timing{time_processes(network, options.latencies),
                       std::vector<ChannelTiming>(network.channels.size())};
  Unbuilt unbuilt;
  options.unbuilt = &unbuilt;
  const Circuit circuit = build_circuit(network, options);
  for (size_t at = 0; at < network.processes.size(); ++at) {
    const auto part = std::ranges::find(circuit.processes, network.processes[at].name, &ProcessPart::name);
    if (part != circuit.processes.end()) timing.processes[at].latency = part->stages;
  }
  for (size_t at = 0; at < network.channels.size(); ++at) {
    const Channel& channel = network.channels[at];
    const auto part = std::ranges::find(circuit.channels, channel.name, &ChannelPart::name);
    if (part == circuit.channels.end()) continue;
    if (channel.is_self()) {
      timing.processes[channel.producer].forwarding[at] = part->forwarding;
    } else {
      timing.channels[at] = {part->capacity - evaluate(at_sizes(channel.size, options.sizes)),
                             part->is_in_ram};
    }
  }
  timing.left_out = sentences_on(unbuilt);
  return timing;
}

}  // namespace kpnc
