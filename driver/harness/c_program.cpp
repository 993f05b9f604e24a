#include "driver/harness/c_program.hpp"

#include <algorithm>
#include <sstream>

#include "backend/c/kernel_printer.hpp"
#include "backend/region/region_code.hpp"
#include "driver/errors.hpp"
#include "driver/tools/compilers.hpp"
#include "driver/tools/mpi.hpp"
#include "runtime/kpnc_interface.h"

namespace kpnc {
namespace {

// Takes the message from the program, since only that knows the values in it.
[[noreturn]] void fail_in_region(const RegionTree& tree, size_t number, const std::string& message) {
  const Location& location = pthread::failing_regions(tree).at(number)->location;
  const std::string place = c::short_place(location);
  throw StoppedRun("run-stopped", location,
                   message.substr(place.empty() ? 0 : std::min(message.size(), (place + ": ").size())));
}

std::optional<Note> warning_in(Compilation& compilation, const std::string& message) {
  std::vector<c::Failure> all = c::failures_of(compilation.kernel());
  if (compilation.regions() != nullptr) {
    for (const Region* region : pthread::failing_regions(compilation.planned_regions()))
      all.push_back({region->location, region->message});
  }
  const auto found = std::ranges::find(all, message, c::failure_text);
  return found == all.end() ? std::nullopt : std::optional(Note{found->location, found->message});
}

// Throws unless the kernel ran to its end.
RunResult read_report(Compilation& compilation, const std::string& text,
                      const std::vector<std::string>& channels) {
  std::istringstream report(text);
  RunResult result;
  int status = 0;
  int failure = 0;
  report >> status >> failure >> result.threads.emplace() >> result.seconds;
  result.seconds /= 1e9;
  for (const std::string& name : channels) {
    ChannelTraffic& traffic = result.channels.emplace_back(ChannelTraffic{name});
    report >> traffic.tokens >> traffic.peak_fill >> traffic.stalls;
  }
  ensure(!report.fail(), "the program's report is whole");
  std::string message;
  std::getline(report >> std::ws, message, '\0');
  result.outputs.emplace_back().warning = warning_in(compilation, message);
  if (status == KPNC_OK) return result;
  if (status == KPNC_STALLED) throw InternalError(message);
  if (status == KPNC_NO_MEMORY && (failure == 0 || compilation.regions() != nullptr))
    throw Shortage("no-memory", {}, message, kMoreMemory);
  if (failure == 0) throw UserError("data-mismatch", {}, message);
  const auto in_functions = std::ssize(c::failures_of(compilation.kernel()));
  if (failure <= in_functions) fail_as_kernel(compilation.kernel(), failure);
  fail_in_region(compilation.planned_regions(), static_cast<size_t>(failure - in_functions - 1), message);
}

// A rank can be lost for many reasons besides a fault in the code, so the error passes on what mpirun says.
Outcome run_all_ranks(Compilation& compilation, const std::string& program) {
  const Options& options = compilation.options();
  Outcome outcome =
      run_on_ranks(program, options.rank_count(), !options.links.empty(), compilation.linked().launch());
  if (outcome.status == 0) return outcome;
  rule_out_shortage("the run", outcome);
  throw StoppedRun("tool-failed", {},
                   fmt::format("a rank was lost or did not start, so all have ended ({})", outcome.ending()),
                   outcome.errors + "No result was written.");
}

}  // namespace

pthread::CodeOptions code_options(Compilation& compilation) {
  return {compilation.linked().opaque_sizes(), compilation.options().threads};
}

RunResult run_c_program(Compilation& compilation, GeneratedFiles files, Calls calls,
                        const std::vector<std::string>& channels, const Words& flags, Workers workers) {
  const bool has_ranks = workers == Workers::Ranks;
  const Kernel& kernel = compilation.kernel();
  const TemporaryFolder folder;
  const HarnessFiles paths{folder / "inputs.bin", folder / "outputs.bin", folder / "report.txt",
                           folder / "tally.txt"};
  files["kpnc_main.c"] = harness_text(kernel, calls, paths, compilation.options().threads, workers);
  add_embedded(files, "runtime/kpnc_harness.h");
  if (has_ranks) add_embedded(files, "runtime/kpnc_mpi_harness.h");
  Words arguments = flags;
  if (!compilation.options().statistics.empty()) arguments.emplace_back("-DKPNC_STATISTICS");
  for (const auto& [name, text] : files) {
    write_file(folder / name, text);
    if (name.ends_with(".c")) arguments.push_back(folder / name);
  }
  compile_generated_c(arguments + compilation.linked().objects() + (has_ranks ? mpi_flags() : Words()) +
                      Words{"-pthread", "-lm", "-o", folder / "program"});
  write_inputs(paths.inputs, kernel, calls);

  const Outcome outcome = has_ranks ? run_all_ranks(compilation, folder / "program")
                                    : run_tool({folder / "program"}, {}, compilation.linked().launch());
  if (outcome.status != 0 || !std::filesystem::exists(paths.report)) fail_unfinished(compilation, outcome);
  RunResult result = read_report(compilation, read_file(paths.report), channels);
  if (has_ranks) {
    RankTraffic& traffic = result.between_ranks.emplace();
    std::istringstream(read_file(paths.tally)) >> traffic.ranks >> traffic.bytes >> traffic.messages;
  }
  const std::optional<Note> warning = result.outputs[0].warning;
  result.outputs = read_outputs(paths.outputs, kernel, calls);
  result.outputs.back().warning = warning;
  return result;
}

}  // namespace kpnc
