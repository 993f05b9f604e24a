#include "driver/harness/circuit_bench.hpp"

#include <fmt/core.h>

#include "driver/errors.hpp"
#include "driver/hardware/hardware.hpp"
#include "driver/harness/test_bench.hpp"

namespace kpnc {

bool needs_circuit(Compilation& compilation, size_t calls) {
  const Options& options = compilation.options();
  if (options.has_axis_ports || !options.wishes.is_plain() || compilation.regions() != nullptr) return true;
  // The bench of a static network is a program that makes one call.
  if (calls > 1 && !options.links.empty()) {
    throw UserError("linked-c", compilation.kernel().location,
                    "linked C may keep state between calls, and the test bench of SystemC and HLS does not",
                    "Leave out --calls, or use --target pthread.");
  }
  return calls > 1 && compilation.kernel().has_lasting_state;
}

Circuit circuit_for_model(Compilation& compilation, const ParameterValues& sizes) {
  Options options = compilation.options();
  if (!options.wants_model || !options.wishes.is_plain()) return circuit_of(compilation, sizes);
  // The kernel was read for a static network. Read it again as for Verilog, which has other forms of fft,
  // sort and the like.
  options.wants_model = false;
  options.wants_hardware = true;
  Compilation for_hardware(std::move(options));
  return circuit_of(for_hardware, sizes);
}

void note_unused_hints(const Kernel& kernel) {
  for (const LoopHint& hint : kernel.loop_hints) {
    print_note(
        {hint.loop,
         fmt::format("this loop is not {} as asked: each process of a network pipelines its own "
                     "innermost loop. With --axis and fixed sizes, kpnc follows the request where it can",
                     hint.wish == LoopHint::Wish::Unroll ? "unrolled" : "pipelined"),
         "hint-not-followed"});
  }
}

std::optional<cxx::StreamRun> stream_run(const std::vector<verilog::Frame>& frames) {
  if (frames.empty()) return std::nullopt;
  return cxx::StreamRun{frames[0].inputs.parameters, frames.size()};
}

GeneratedFiles with_frames(
    Compilation& compilation, const Circuit& circuit,
    const std::function<GeneratedFiles(const cxx::Setup&, const std::optional<cxx::StreamRun>&)>& generate) {
  const std::vector<verilog::Frame> frames = frames_to_ship(compilation, circuit);
  cxx::Setup setup = bench_setup(compilation, {});
  setup.arguments = {"--data", "data"};
  GeneratedFiles files = generate(setup, stream_run(frames));
  if (!frames.empty()) files.merge(cxx::stream_files(circuit, frames));
  return files;
}

RunResult run_frames(Compilation& compilation, const Circuit& circuit, const TemporaryFolder& folder,
                     const std::vector<verilog::Frame>& frames, size_t calls, const FrameBench& built) {
  write_files(folder.path(), cxx::stream_files(circuit, frames));
  RunResult result = launch_bench(compilation, folder, built.arguments, built.channels, [&](int number) {
    const Note& failure = built.failures.at(static_cast<size_t>(number) - 1);
    throw StoppedRun("run-stopped", failure.location, failure.text);
  });
  const ParameterValues& sizes = frames[0].inputs.parameters;
  result.outputs.assign(calls, RunData{sizes});
  for (const StreamPort& stream : circuit.streams) {
    if (!stream.is_output) continue;
    auto arrays = cxx::arrays_in(at_sizes(stream, sizes),
                                 read_file(folder / ("data/" + stream.name + ".out")), frames.size());
    for (size_t call = 0; call < calls; ++call)
      result.outputs[call].arrays[stream.array] = std::move(arrays[frames.size() - calls + call]);
  }
  renumber_results(compilation, circuit, result.outputs);
  return result;
}

}  // namespace kpnc
