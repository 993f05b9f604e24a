// --target verilog: generates SystemVerilog, and simulates it in Verilator.
#include <fmt/core.h>

#include <chrono>
#include <sstream>

#include "backend/verilog/verilog.hpp"
#include "driver/hardware/hardware.hpp"
#include "driver/harness/circuit_frames.hpp"
#include "driver/targets/target.hpp"
#include "driver/tools/verilator.hpp"

namespace kpnc {
namespace {

[[noreturn]] void fail_bench(const Circuit& circuit, const Outcome& outcome) {
  const std::string_view mark = "error bit ";
  const size_t found = outcome.output.find(mark);
  if (found == std::string::npos)
    throw InternalError(
        fmt::format("the Verilog test bench failed ({}):\n{}", outcome.ending(), outcome.output));
  const Note& error = circuit.errors.at(std::stoul(outcome.output.substr(found + mark.size())));
  throw StoppedRun("run-stopped", error.location, error.text);
}

void read_figures(const Circuit& circuit, const std::string& log, RunResult& result) {
  std::map<size_t, ChannelTraffic> channels;
  std::istringstream words(log);
  for (std::string word; words >> word;) {
    if (word == "cycles") words >> result.cycles.emplace();
    if (size_t number = 0; word == "channel" && words >> number) {
      ChannelTraffic& channel = channels[number] = {circuit.channels.at(number).name};
      words >> word >> channel.tokens >> word >> channel.peak_fill >> word >> channel.stalls;
    }
  }
  for (const auto& [number, channel] : channels) result.channels.push_back(channel);
}

}  // namespace

GeneratedFiles generate_verilog(Compilation& compilation) {
  const Options& options = compilation.options();
  const Circuit circuit = circuit_of(compilation, {});
  GeneratedFiles files = verilog::print_design(circuit);
  files.merge(verilog::print_handover(circuit, files, options.clock_mhz()));
  const std::vector<verilog::Frame> frames = frames_to_ship(compilation, circuit);
  if (!frames.empty()) files.merge(verilog::print_bench(circuit, frames));
  return files;
}

RunResult run_verilog(Compilation& compilation, Calls calls) {
  const ParameterValues& sizes = calls[0].parameters;
  const Circuit circuit = circuit_of(compilation, sizes);
  const std::vector<verilog::Frame> frames = frames_to_run(compilation, circuit, calls);

  const TemporaryFolder folder;
  write_files(folder.path(), verilog::print_design(circuit));
  write_files(folder.path(), verilog::print_bench(circuit, frames));
  Words arguments{"--top-module", circuit.top.name + "_bench", "-f", "files.f", "-f", "bench.f"};
  if (!compilation.options().statistics.empty()) arguments.emplace_back("-DKPNC_MONITORS");
  build_verilog_bench(folder, arguments, optimisation_for(circuit, frames.size()));

  const auto start = std::chrono::steady_clock::now();
  const Outcome outcome =
      run_tool({folder / "bench"}, {fmt::format("+stall={}", compilation.is_verifying() ? kStallPercent : 0)},
               inside(folder));
  rule_out_shortage("the Verilog test bench", outcome);
  if (outcome.status != 0) fail_bench(circuit, outcome);
  RunResult result{std::vector(calls.size(), RunData{sizes}),
                   std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
  read_figures(circuit, outcome.output, result);
  result.report = fmt::format("{} cycles from the first input to the last output\n", result.cycles.value());
  for (const StreamPort& stream : circuit.streams) {
    if (!stream.is_output) continue;
    auto parsed = verilog::parse_output(at_sizes(stream, sizes),
                                        read_file(folder / verilog::output_file(stream)), calls.size());
    for (size_t call = 0; call < calls.size(); ++call)
      result.outputs[call].arrays[stream.array] = std::move(parsed[call]);
  }
  renumber_results(compilation, circuit, result.outputs);
  return result;
}

}  // namespace kpnc
