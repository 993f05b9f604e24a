#include <fmt/core.h>

#include <fstream>
#include <set>

#include "analysis/process_timing.hpp"
#include "backend/systemc/systemc.hpp"
#include "driver/test_bench.hpp"
#include "driver/tools/verilator.hpp"
#include "transform/circuit/channel_circuit.hpp"

namespace kpnc {
namespace {

bool has_rtl(Compilation& compilation) {
  return compilation.options().has_rtl_channels && !compilation.network().channels.empty();
}

GeneratedFiles model_files(Compilation& compilation, const bench::Setup& setup) {
  const Network& network = compilation.network();
  const LinkedCode sizes{.opaque_sizes = setup.opaque_sizes};
  std::vector<systemc::RtlChannel> rtl;
  for (size_t at = 0; has_rtl(compilation) && at < network.channels.size(); ++at) {
    const Channel& channel = network.channels[at];
    const auto bytes =
        static_cast<int>(channel.is_order_only ? 1 : std::max<size_t>(sizes.size_of(channel.token), 1));
    ChannelCircuit circuit =
        channel_circuit(network, at, setup.sizes, {8 * bytes, evaluate(at_sizes(channel.size, setup.sizes))});
    rtl.push_back({std::move(circuit.module), circuit.capacity});
  }
  return systemc::generate(network, time_processes(network, compilation.options().latencies), setup, rtl);
}

Words systemc_flags() {
  const Outcome found = run_tool({"pkg-config", "pkg-config"}, {"--cflags", "--libs", "systemc"});
  if (found.status != 0)
    throw UserError({}, "SystemC is not installed", "It is in the Debian package libsystemc-dev.");
  return words_of(found.output);
}

// Turns the channels into C++, and returns what the compiler needs to build that in.
Words verilated_channels(const Kernel& kernel, const TemporaryFolder& folder) {
  return verilate(folder, {"--prefix", "Vchannels", "-y", ".", systemc::rtl_top(kernel) + ".sv"});
}

// So that the same run gives the same file.
void blank_date(const std::string& waves) {
  std::fstream file(waves);
  std::string line;
  if (!std::getline(file, line) || line != "$date") return;
  const std::streampos date = file.tellg();
  std::getline(file, line);
  file.seekp(date) << std::string(line.size(), ' ');
}

}  // namespace

GeneratedFiles generate_systemc(Compilation& compilation) {
  if (compilation.options().has_rtl_channels) require_fixed_sizes(compilation.kernel(), "--rtl-channels");
  return with_test_data(compilation,
                        [&](const bench::Setup& setup) { return model_files(compilation, setup); });
}

RunResult run_systemc(Compilation& compilation, const RunData& inputs) {
  const Options& options = compilation.options();
  const TemporaryFolder folder;
  const Words flags = systemc_flags();
  std::optional<PendingFile> trace;
  if (!options.trace.empty()) trace.emplace(options.trace);
  write_files(folder.path(),
              model_files(compilation, bench_setup(compilation, has_rtl(compilation) ? inputs.parameters
                                                                                     : ParameterValues())));

  Words build = {"-std=c++17", optimisation_for(compilation.network(), inputs.parameters),
                 folder / "testbench.cpp"};
  Words arguments;
  if (has_rtl(compilation)) {
    build = build + verilated_channels(compilation.kernel(), folder);
  } else {
    for (const auto& [name, value] : inputs.parameters)
      arguments.push_back(fmt::format("{}={}", name, value));
  }
  // SystemC names the file itself, so it goes beside the pending one.
  if (trace) arguments = arguments + Words{"--trace", trace->path() + ".vcd"};
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
  RunResult result = run_bench(compilation, folder, build + flags, inputs, arguments);
  if (trace) {
    std::filesystem::rename(trace->path() + ".vcd", trace->path());
    blank_date(trace->path());
    trace->commit();
  }
  return result;
}

}  // namespace kpnc
