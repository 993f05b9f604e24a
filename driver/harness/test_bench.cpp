#include "driver/harness/test_bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "driver/data/binding.hpp"
#include "driver/data/memory.hpp"
#include "driver/operators/library.hpp"
#include "driver/tools/compilers.hpp"
#include "model/polyhedra/loop_nest.hpp"

namespace kpnc {
namespace {

GeneratedFiles data_files(const Kernel& kernel, const RunData& data, std::string_view ending) {
  const std::vector<std::string> stems = cxx::array_stems(kernel);
  GeneratedFiles files;
  for (const auto& [array, bytes] : data.arrays)
    files[fmt::format("data/{}{}", stems[array], ending)] = as_text(bytes);
  return files;
}

// Reads what kpnc::Bench::record wrote: lines of figures, then how the run ended, then its report.
RunResult read_record(const std::string& record, const std::vector<std::string>& channels,
                      const std::function<void(int)>& fail) {
  RunResult result;
  for (const std::string& channel : channels) result.channels.push_back({channel});
  std::istringstream lines(record);
  std::string key;
  while (lines >> key && key != "finished") {
    std::string name;
    if (key == "nanoseconds") {
      lines >> result.seconds;
      result.seconds /= 1e9;
    } else if (key == "cycles") {
      lines >> result.cycles.emplace();
    } else if (key == "bottleneck") {
      lines >> result.bottleneck;
    } else if (key == "process") {
      ProcessActivity& process = result.processes.emplace_back();
      lines >> process.name >> process.firings >> process.starved_cycles >> process.blocked_cycles;
    } else if (key == "channel") {
      ChannelTraffic channel;
      lines >> channel.name >> channel.tokens >> channel.peak_fill >> channel.stalls;
      const auto listed = std::ranges::find(result.channels, channel.name, &ChannelTraffic::name);
      if (listed != result.channels.end()) *listed = channel;
    } else if (int number = 0; key == "failure" && lines >> number) {
      fail(number);
    } else if (key == "no_memory") {
      std::getline(lines >> std::ws, name);
      throw Shortage("no-memory", {}, name, kMoreMemory);
    } else {
      std::getline(lines >> std::ws, name, '\0');
      throw InternalError(name);
    }
  }
  std::getline(lines >> std::ws, result.report, '\0');
  return result;
}

}  // namespace

cxx::Setup bench_setup(Compilation& compilation, const ParameterValues& sizes) {
  const Options& options = compilation.options();
  check_operators(compilation, Dialect::Cxx);
  cxx::Setup setup{sizes, compilation.linked().opaque_sizes(), options.clock_mhz()};
  for (const std::string& file : options.links)
    setup.linked_sources.push_back(std::filesystem::absolute(file));
  if (options.links.empty()) return setup;
  for (const std::string& folder : options.frontend.include_folders)
    setup.linked_flags.push_back("-I" + std::filesystem::absolute(folder).string());
  for (const std::string& macro : options.frontend.definitions) setup.linked_flags.push_back("-D" + macro);
  return setup;
}

GeneratedFiles with_test_data(Compilation& compilation,
                              const std::function<GeneratedFiles(cxx::Setup)>& generate) {
  const Kernel& kernel = compilation.kernel();
  cxx::Setup setup = bench_setup(compilation, {});
  const auto is_given = [&](const Binding& argument) {
    const bool is_needed = (argument.array && kernel.arrays[*argument.array].is_input) || argument.parameter;
    return !is_needed || find_named(compilation.data(), argument.name) != nullptr;
  };
  if (compilation.data().empty() || !std::ranges::all_of(kernel.arguments, is_given)) return generate(setup);

  const RunData inputs =
      bind_arguments(kernel, compilation.data(), compilation.options().frontend.parameters);
  setup.arguments = {"--data", "data"};
  for (const auto& [name, value] : inputs.parameters)
    setup.arguments.push_back(fmt::format("{}={}", name, value));
  GeneratedFiles files = generate(setup);
  with_memory_for(
      [&] { return largest_array(kernel, inputs.parameters); },
      [&] {
        files.merge(data_files(kernel, inputs, ".in"));
        files.merge(data_files(kernel, run_reference(compilation, {&inputs, 1}).outputs[0], ".expected"));
      });
  return files;
}

std::string optimisation_for(const Network& network, const ParameterValues& sizes) {
  constexpr int64_t kFewFirings = 1'000'000;
  int64_t firings = 0;
  for (const Process& process : network.processes)
    firings +=
        std::min(count_points(fix_parameters(process.domain, sizes)).value_or(kFewFirings), kFewFirings);
  return firings < kFewFirings ? "-O0" : "-O1";
}

void build_bench(Compilation& compilation, const TemporaryFolder& folder, const Words& build) {
  compile_generated_cxx(Words{"-ffp-contract=off", "-o", folder / "testbench"} +
                        compilation.linked().objects() + build + Words{"-lm"});
  std::filesystem::create_directory(folder / "data");
}

RunResult launch_bench(Compilation& compilation, const TemporaryFolder& folder, const Words& arguments,
                       const std::vector<std::string>& channels, const std::function<void(int)>& fail) {
  std::filesystem::remove(folder / "record");
  const Outcome outcome = run_tool(
      {folder / "testbench"}, arguments + Words{"--data", folder / "data", "--record", folder / "record"},
      compilation.linked().launch());
  if (!std::filesystem::exists(folder / "record")) fail_unfinished(compilation, outcome);
  return read_record(read_file(folder / "record"), channels, fail);
}

RunResult run_bench(Compilation& compilation, const TemporaryFolder& folder, const RunData& inputs,
                    const Words& arguments) {
  const Kernel& kernel = compilation.kernel();
  write_files(folder.path(), data_files(kernel, inputs, ".in"));
  std::vector<std::string> channels;
  for (const Channel& channel : compilation.network().channels) {
    if (!channel.is_order_only) channels.push_back(channel.name);
  }
  RunResult result = launch_bench(compilation, folder, arguments, channels,
                                  [&](int number) { fail_as_kernel(compilation.network().kernel, number); });
  result.outputs = {{inputs.parameters}};
  const std::vector<std::string> stems = cxx::array_stems(kernel);
  for (size_t at = 0; at < stems.size(); ++at) {
    if (kernel.arrays[at].is_output)
      result.outputs[0].arrays[at] = as_bytes(read_file(folder / ("data/" + stems[at] + ".out")));
  }
  return result;
}

RunResult run_each_call(Calls calls, const std::function<void(const RunData&)>& prepare,
                        const std::function<RunResult(const RunData&)>& run) {
  RunResult last;
  std::vector<RunData> outputs;
  double seconds = 0;
  for (size_t at = 0; at < calls.size(); ++at) {
    if (at == 0 || calls[at].parameters != calls[at - 1].parameters) prepare(calls[at]);
    last = run(calls[at]);
    seconds += last.seconds;
    outputs.push_back(std::move(last.outputs[0]));
  }
  last.outputs = std::move(outputs);
  last.seconds = seconds;
  return last;
}

}  // namespace kpnc
