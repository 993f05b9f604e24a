// --target hls: generates C++ for Vitis HLS, and simulates it with the host compiler.
#include <algorithm>

#include "analysis/channels/dataflow_region.hpp"
#include "backend/hls/hls.hpp"
#include "driver/errors.hpp"
#include "driver/hardware/hardware.hpp"
#include "driver/harness/circuit_bench.hpp"
#include "driver/harness/test_bench.hpp"
#include "transform/narrow/narrow_for_hls.hpp"

namespace kpnc {
namespace {

GeneratedFiles network_files(Compilation& compilation, const cxx::Setup& setup) {
  Network network = compilation.network();
  const HlsStorage storage = narrow_for_hls(network, circuit_options(compilation.options(), setup.sizes));
  return hls::generate(network, dataflow_region(network), storage, setup);
}

// Notes each unroll pragma on a loop whose trip count is not fixed. Those on other loops have been followed
// already.
void note_loops_on_data(const Machine& machine) {
  for (const LoopHint& hint : machine.tree.kernel.loop_hints) {
    bool is_on_data = false;
    for (const Section& section : machine.sections) {
      for_each_region(section.frame, [&](const Region& loop) {
        const bool is_counted =
            std::ranges::all_of(loop.values, [](const ExprPtr& bound) { return bound->op == Op::Constant; });
        is_on_data |= loop.location.line == hint.loop.line &&
                      (loop.kind == Region::Kind::Repeat || (loop.kind == Region::Kind::For && !is_counted));
      });
    }
    if (is_on_data && hint.wish == LoopHint::Wish::Unroll)
      print_note({hint.loop, "this loop is not unrolled as asked, since its length is not fixed",
                  "hint-not-followed"});
  }
}

// Replaces the circuit's network or Machine by a copy with narrowed types.
GeneratedFiles circuit_files(const Options& options, Circuit& circuit, cxx::Setup setup,
                             const std::optional<cxx::StreamRun>& run) {
  for (const RegisterPort& port : circuit.registers.ports) {
    if (!port.array) setup.sizes.erase(port.variable);
  }
  const hls::Control control = options.has_axis_ports ? hls::Control::FreeRunning : hls::Control::Handshake;
  if (circuit.machine) {
    note_loops_on_data(*circuit.machine);
    const auto machine = std::make_shared<Machine>(*circuit.machine);
    circuit.machine = machine;
    return hls::generate(circuit, {}, narrow_for_hls(*machine, circuit.channels), control, setup, run);
  }
  const auto network = std::make_shared<Network>(*circuit.network);
  circuit.network = network;
  circuit.kernel.context = fix_parameters(circuit.kernel.context, setup.sizes);
  CircuitOptions shape = circuit_options(options, setup.sizes);
  shape.registers = circuit.registers;
  const HlsStorage storage = narrow_for_hls(*network, shape);
  return hls::generate(circuit, dataflow_region(*network), storage, control, setup, run);
}

void build(Compilation& compilation, const TemporaryFolder& folder, const std::string& optimisation) {
  // As one file, so that the headers are compiled once.
  const std::string top = folder / hls::top_name(compilation.kernel());
  build_bench(compilation, folder,
              {"-std=gnu++14", optimisation, "-I" + folder / "bounded", "-include", top + ".cpp",
               top + "_testbench.cpp"});
}

RunResult run_circuit(Compilation& compilation, Calls calls) {
  Circuit circuit = circuit_for_model(compilation, calls[0].parameters);
  const std::vector<verilog::Frame> frames = frames_to_run(compilation, circuit, calls);
  const TemporaryFolder folder;
  write_files(folder.path(),
              circuit_files(compilation.options(), circuit, bench_setup(compilation, calls[0].parameters),
                            stream_run(frames)));
  build(compilation, folder, optimisation_for(circuit, frames.size()));
  FrameBench built{.failures = hls::failures_of(circuit)};
  for (const ChannelPart& channel : circuit.channels) built.channels.push_back(channel.name);
  RunResult result = run_frames(compilation, circuit, folder, frames, calls.size(), built);
  // HLS has no stream of its own at a port, or for the free banks of a buffer.
  std::erase_if(result.channels, [](const ChannelTraffic& channel) { return channel.tokens == 0; });
  return result;
}

}  // namespace

GeneratedFiles generate_hls(Compilation& compilation) {
  if (needs_circuit(compilation, 1)) {
    Circuit circuit = circuit_for_model(compilation, {});
    return with_frames(compilation, circuit, [&](const cxx::Setup& setup, const auto& run) {
      return circuit_files(compilation.options(), circuit, setup, run);
    });
  }
  require_fixed_sizes(compilation.kernel(), "HLS");
  note_unused_hints(compilation.kernel());
  return with_test_data(compilation,
                        [&](const cxx::Setup& setup) { return network_files(compilation, setup); });
}

RunResult run_hls(Compilation& compilation, Calls calls) {
  if (needs_circuit(compilation, calls.size())) return run_circuit(compilation, calls);
  note_unused_hints(compilation.kernel());
  const TemporaryFolder folder;
  const auto prepare = [&](const RunData& inputs) {
    write_files(folder.path(), network_files(compilation, bench_setup(compilation, inputs.parameters)));
    build(compilation, folder, optimisation_for(compilation.network(), inputs.parameters));
  };
  return run_each_call(calls, prepare,
                       [&](const RunData& inputs) { return run_bench(compilation, folder, inputs, {}); });
}

}  // namespace kpnc
