#include "transform/machine_circuit/frame_cycles.hpp"

#include <algorithm>

#include "analysis/math/graph.hpp"
#include "model/machine/machine.hpp"
#include "model/network/network.hpp"

namespace kpnc {

int64_t cycles_of_pipeline(std::span<const int64_t> times, std::span<const Handover> handovers) {
  int64_t cycles = times.empty() ? 1 : std::ranges::max(times);
  for (const Handover& handover : handovers) {
    std::map<size_t, int64_t> ends = {{handover.writer, times[handover.writer]}};
    for (size_t section = handover.writer + 1; section <= handover.reader; ++section) {
      for (const Handover& step : handovers) {
        if (step.reader == section && ends.contains(step.writer))
          ends[section] = std::max(ends[section], ends.at(step.writer) + times[section]);
      }
    }
    cycles = std::max(cycles, ends[handover.reader] / handover.frames);
  }
  return cycles;
}

std::optional<int64_t> frame_cycles(const Circuit& circuit) {
  std::vector<int64_t> times;
  for (const ProcessPart& part : circuit.processes) {
    if (!part.cycles) return std::nullopt;
    times.push_back(*part.cycles);
  }
  std::vector<Handover> handovers;
  if (circuit.network) {
    const size_t count = circuit.network->processes.size();
    if (strong_components(count, arcs_of(circuit.network->channels)).members.size() < count)
      return std::nullopt;
  } else {
    for (const Link& link : circuit.machine->links) {
      if (link.purpose == Link::Purpose::FullBank && link.producer < link.consumer)
        handovers.push_back({*link.producer, *link.consumer, link.tokens});
    }
  }
  return cycles_of_pipeline(times, handovers);
}

}  // namespace kpnc
