// --target systemc: generates a SystemC model, and simulates it.
#include <fmt/core.h>

#include <fstream>
#include <set>

#include "analysis/timing/process_timing.hpp"
#include "backend/systemc/port_module.hpp"
#include "backend/systemc/systemc.hpp"
#include "driver/hardware/hardware.hpp"
#include "driver/harness/circuit_bench.hpp"
#include "driver/harness/test_bench.hpp"
#include "driver/tools/verilator.hpp"
#include "model/program/context.hpp"
#include "transform/circuit/hardware_timing.hpp"
#include "transform/circuit/process/channel_circuit.hpp"

namespace kpnc {
namespace {

bool has_rtl(Compilation& compilation) {
  return compilation.options().has_rtl_channels && !compilation.network().channels.empty();
}

// `sizes` are those of the run, if they are known.
NetworkTiming timing_of(Compilation& compilation, const std::optional<ParameterValues>& sizes) {
  const Options& options = compilation.options();
  const Network& network = compilation.network();
  if (options.device.empty() && !options.clock) {
    return {time_processes(network, options.latencies),
            std::vector<ChannelTiming>(network.channels.size()),
            {"This leaves out the pipelines and RAMs of hardware: an operation takes no cycle unless "
             "--latency names it.",
             "Hardware may take many times as long. For its cycles, give --device or --clock."}};
  }
  const ParameterValues timed = sizes ? *sizes : typical_sizes(network.kernel);
  NetworkTiming timing = hardware_timing(network, circuit_options(options, timed));
  if (!sizes && !timed.empty()) {
    timing.left_out.push_back(
        fmt::format("The pipelines are those of the hardware for {}. At other sizes they may differ.",
                    parameters_text(timed)));
  }
  return timing;
}

GeneratedFiles model_files(Compilation& compilation, const cxx::Setup& setup, const NetworkTiming& timing) {
  const Network& network = compilation.network();
  const LinkedCode sizes{.opaque_sizes = setup.opaque_sizes};
  std::vector<systemc::RtlChannel> rtl;
  for (size_t at = 0; has_rtl(compilation) && at < network.channels.size(); ++at) {
    const Channel& channel = network.channels[at];
    const auto bytes =
        static_cast<int>(channel.is_order_only ? 1 : std::max<size_t>(sizes.size_of(channel.token), 1));
    const int64_t depth = evaluate(at_sizes(channel.size, setup.sizes)) + timing.channels[at].more_places;
    ChannelCircuit circuit = channel_circuit(network, at, setup.sizes, {8 * bytes, depth},
                                             circuit_options(compilation.options(), {}).timing);
    rtl.push_back({std::move(circuit.module), circuit.capacity});
  }
  return systemc::generate(network, timing, setup, rtl);
}

Words systemc_flags() {
  const Outcome found = run_tool({"pkg-config", "pkg-config"}, {"--cflags", "--libs", "systemc"});
  if (found.status != 0)
    throw UserError("missing-tool", {}, "SystemC is not installed",
                    "It is in the Debian package libsystemc-dev.");
  return words_of(found.output);
}

// Turns the channels into C++, and returns what the compiler needs to build that in.
Words verilated_channels(const Kernel& kernel, const TemporaryFolder& folder) {
  return verilate(folder, {"--prefix", "Vchannels", "-y", ".", systemc::rtl_top(kernel) + ".sv"});
}

// Blanks the date in a VCD file, so that the same run gives the same file.
void blank_date(const std::string& waves) {
  std::fstream file(waves);
  std::string line;
  if (!std::getline(file, line) || line != "$date") return;
  const std::streampos date = file.tellg();
  std::getline(file, line);
  file.seekp(date) << std::string(line.size(), ' ');
}

// Runs the bench with the arguments that it needs for --trace.
RunResult with_waves(const Options& options, const std::function<RunResult(const Words&)>& run) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
  if (options.trace.empty()) return run({});
  std::list<PendingFile> files;
  const PendingFile& trace = files.emplace_back(options.trace);
  // SystemC insists on the ending .vcd, so the file is renamed afterwards.
  RunResult result = run({"--trace", trace.path() + ".vcd"});
  std::filesystem::rename(trace.path() + ".vcd", trace.path());
  blank_date(trace.path());
  result.files = std::move(files);
  return result;
}

RunResult run_network(Compilation& compilation, Calls calls, const Words& waves) {
  const TemporaryFolder folder;
  const Words flags = systemc_flags();
  std::vector<std::string> left_out;
  const auto prepare = [&](const RunData& inputs) {
    const cxx::Setup setup =
        bench_setup(compilation, has_rtl(compilation) ? inputs.parameters : ParameterValues());
    const NetworkTiming timing = timing_of(compilation, inputs.parameters);
    left_out = timing.left_out;
    write_files(folder.path(), model_files(compilation, setup, timing));
    Words build = {"-std=c++17", optimisation_for(compilation.network(), inputs.parameters),
                   folder / "testbench.cpp"};
    std::filesystem::remove_all(folder / "verilated");
    if (has_rtl(compilation)) build = build + verilated_channels(compilation.kernel(), folder);
    build_bench(compilation, folder, build + flags);
  };
  RunResult result = run_each_call(calls, prepare, [&](const RunData& inputs) {
    Words arguments = waves;
    for (const auto& [name, value] : has_rtl(compilation) ? ParameterValues() : inputs.parameters)
      arguments.push_back(fmt::format("{}={}", name, value));
    return run_bench(compilation, folder, inputs, arguments);
  });
  result.left_out = left_out;
  return result;
}

RunResult run_module(Compilation& compilation, Calls calls, Words arguments) {
  const Words flags = systemc_flags();
  const Circuit circuit = circuit_for_model(compilation, calls[0].parameters);
  const std::vector<verilog::Frame> frames = frames_to_run(compilation, circuit, calls);
  const TemporaryFolder folder;
  write_files(folder.path(), systemc::generate(circuit, bench_setup(compilation, {}), stream_run(frames)));
  const Words model = verilate(folder, {"--prefix", systemc::verilated_class(circuit), "--top-module",
                                        circuit.top.name, "-F", "rtl/files.f"});
  // As one file, so that Verilator's headers are compiled once. Its own code is not free of warnings.
  write_file(model.back(), read_file(model.back()) + "#include \"testbench.cpp\"\n");
  build_bench(compilation, folder,
              Words{"-std=c++17", "-w", optimisation_for(circuit, frames.size())} + model + flags);
  if (compilation.is_verifying()) arguments.push_back(fmt::format("stall={}", kStallPercent));
  return run_frames(compilation, circuit, folder, frames, calls.size(), {arguments, {}, circuit.errors});
}

}  // namespace

GeneratedFiles generate_systemc(Compilation& compilation) {
  if (needs_circuit(compilation, 1)) {
    const Circuit circuit = circuit_for_model(compilation, {});
    return with_frames(compilation, circuit, [&](const cxx::Setup& setup, const auto& run) {
      return systemc::generate(circuit, setup, run);
    });
  }
  note_unused_hints(compilation.kernel());
  if (compilation.options().has_rtl_channels) require_fixed_sizes(compilation.kernel(), "--rtl-channels");
  return with_test_data(compilation, [&](const cxx::Setup& setup) {
    return model_files(compilation, setup, timing_of(compilation, {}));
  });
}

RunResult run_systemc(Compilation& compilation, Calls calls) {
  return with_waves(compilation.options(), [&](const Words& waves) {
    if (needs_circuit(compilation, calls.size())) return run_module(compilation, calls, waves);
    note_unused_hints(compilation.kernel());
    return run_network(compilation, calls, waves);
  });
}

}  // namespace kpnc
