#include "driver/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/errors.hpp"
#include "driver/operators/library.hpp"
#include "driver/tools/synthesis.hpp"
#include "transform/circuit/build_circuit.hpp"

namespace kpnc {

CircuitOptions circuit_options(const Options& options, const ParameterValues& sizes) {
  const Device& device = device_named(options.device);
  const double period = 1000 / options.clock_mhz * device.speed;
  CircuitOptions circuit{
      sizes, {std::max(period - kRegisterOverhead, kLutDelay), device.has_multipliers}, options.latencies};
  for (const auto& [channel, size] : options.network.sizes) circuit.fixed_channels.insert(channel);
  return circuit;
}

Circuit circuit_of(Compilation& compilation, const ParameterValues& sizes) {
  compilation.program();  // A network from a file does not say what its processes compute.
  const Options& options = compilation.options();
  Circuit circuit = build_circuit(compilation.network(), circuit_options(options, sizes));
  check_operators(compilation, circuit);
  const auto slowest = std::ranges::max_element(circuit.processes, {}, &ProcessPart::longest_delay);
  // The estimate is rough, so a near miss is not worth a note.
  constexpr double kMargin = 1.1;
  if (slowest != circuit.processes.end()) {
    const double mhz = 1000 / slowest->longest_delay * device_named(options.device).speed;
    if (mhz * kMargin < options.clock_mhz) {
      circuit.notes.push_back(
          {slowest->location,
           fmt::format("a recurrence or one wide operation in {} allows about {:.0f} MHz on {}, not {}",
                       slowest->name, mhz, options.device, options.clock_mhz)});
    }
  }
  for (const Note& note : circuit.notes) print_note(note);
  return circuit;
}

}  // namespace kpnc
