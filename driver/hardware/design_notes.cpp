#include "driver/hardware/design_notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/regions/effects.hpp"
#include "driver/hardware/request.hpp"
#include "model/circuit/ports.hpp"
#include "model/machine/machine.hpp"
#include "model/support/limits.hpp"

namespace kpnc {
namespace {

void note_slow_clock(const Options& options, Circuit& circuit) {
  const auto slowest = std::ranges::max_element(circuit.processes, {}, &ProcessPart::longest_delay);
  if (slowest == circuit.processes.end()) return;
  const double mhz = 1000 / slowest->longest_delay * device_speed(options);
  if (mhz * kClockMargin >= options.clock_mhz()) return;
  circuit.notes.push_back(
      {slowest->location,
       fmt::format("a recurrence or one wide operation in {} allows about {:.0f} MHz on {}, not {}{}",
                   slowest->name, mhz, options.device.empty() ? "a slow FPGA" : options.device,
                   options.clock_mhz(),
                   options.device.empty() ? "; --device shapes the design for yours" : ""),
       "slow-clock"});
}

void note_fixed_arguments(const Options& options, Circuit& circuit) {
  for (const Binding& argument : circuit.kernel.arguments) {
    if (!argument.fixed || options.frontend.parameters.contains(argument.name)) continue;
    circuit.notes.push_back(
        {circuit.kernel.location,
         fmt::format("the given value of {0} is built in, since it controls loops or shapes; "
                     "--register {0} keeps it variable",
                     argument.name),
         "built-in-value"});
  }
}

void note_frame_channels(Circuit& circuit) {
  const int64_t frame = longest_stream(circuit).transfers;
  for (const Channel& channel : circuit.network->channels) {
    const auto part = std::ranges::find(circuit.channels, channel.name, &ChannelPart::name);
    if (part == circuit.channels.end() || part->capacity < std::max(frame / 2, limits::kSmallestFrame))
      continue;
    const std::string cause = channel.window
                                  ? channel.reason
                                  : fmt::format("line {} produces them long before this line can use them",
                                                channel.written_at.line);
    circuit.notes.push_back({channel.read_at,
                             fmt::format("channel {} stores {} values, of a frame of {}: {}", channel.name,
                                         part->capacity, frame, cause),
                             "frame-buffer"});
  }
}

void note_missed_intervals(Circuit& circuit) {
  const std::vector<Section>& sections = circuit.machine->sections;
  for (const LoopHint& hint : circuit.kernel.loop_hints) {
    for (size_t at = 0; hint.wish == LoopHint::Wish::Pipeline && at < sections.size(); ++at) {
      const ProcessPart& part = circuit.processes[at];
      bool has_loop = false;
      for_each_region(sections[at].frame, [&](const Region& region) {
        has_loop = has_loop || (is_loop(region) && region.location.line == hint.loop.line);
      });
      if (!has_loop || part.interval <= hint.number || !part.obstacle) continue;
      circuit.notes.push_back(
          {hint.loop,
           fmt::format("the initiation interval here is up to {}, not {}: in line {}, {}", part.interval,
                       hint.number, part.obstacle->location.line, part.obstacle->text),
           "hint-not-followed"});
    }
  }
}

}  // namespace

void add_design_notes(const Options& options, Circuit& circuit) {
  note_slow_clock(options, circuit);
  note_fixed_arguments(options, circuit);
  if (circuit.machine) return note_missed_intervals(circuit);
  note_frame_channels(circuit);
  for (const LoopHint& hint : circuit.kernel.loop_hints)
    circuit.notes.push_back({hint.loop,
                             "the design is a network, in which a pragma or coder.unroll has no effect; "
                             "--rate and --stripe unroll its loops",
                             "hint-not-followed"});
}

}  // namespace kpnc
