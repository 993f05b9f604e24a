// kpnc verify: compares the targets, and perhaps Octave, with the reference.
#include <fmt/core.h>

#include <algorithm>

#include "driver/commands/commands.hpp"
#include "driver/commands/reference_trial.hpp"
#include "driver/data/binding.hpp"
#include "driver/data/compare.hpp"
#include "driver/data/memory.hpp"
#include "driver/errors.hpp"
#include "driver/operators/library.hpp"
#include "driver/targets/target.hpp"
#include "driver/tools/octave.hpp"

namespace kpnc {
namespace {

// What `verify` compares: the results, and the arguments that linked functions received.
struct Observed {
  std::vector<DataArray> results;  // Call after call.
  std::vector<Trace> traces;
};

Observed observe(Compilation& compilation, Calls calls, RunResult run) {
  Observed observed{.traces = compilation.linked().take_traces()};
  for (size_t call = 0; call < calls.size(); ++call) {
    for (DataArray& result : results_of(compilation.kernel(), calls[call], std::move(run.outputs[call])))
      observed.results.push_back(std::move(result));
  }
  return observed;
}

// "in call 2, " for one of Observed::results, unless there is only one call.
std::string call_of(const Kernel& kernel, const Observed& observed, size_t result) {
  const size_t each = kernel.results.size();
  return observed.results.size() == each ? "" : fmt::format("in call {}, ", result / each + 1);
}

std::optional<std::string> first_difference(const Kernel& kernel, const Observed& want, const Observed& got) {
  for (size_t at = 0; at < want.results.size(); ++at) {
    if (auto found = difference(want.results[at], got.results[at], kernel.notation))
      return call_of(kernel, want, at) + *found;
  }
  for (size_t at = 0; at < want.traces.size(); ++at) {
    if (auto found = difference(want.traces[at], got.traces[at])) return found;
  }
  return std::nullopt;
}

// "edges (48x64), the arguments of emit (36 calls)"
std::string describe(const Kernel& kernel, const Observed& observed) {
  std::string text;
  for (const DataArray& result : std::span(observed.results).first(kernel.results.size()))
    text += fmt::format(", {} ({})", result.name, shape_text(result.shape));
  for (const Trace& trace : observed.traces) {
    text += fmt::format(", the arguments of {} ({} call{})", trace.function, trace.calls(),
                        trace.calls() == 1 ? "" : "s");
  }
  return text.substr(2);
}

int compare_with_octave(Compilation& compilation, Calls calls, const Observed& reference) {
  const std::vector<DataArray> want = run_in_octave(compilation, calls);
  bool has_same_bits = true;
  for (size_t at = 0; at < want.size(); ++at) {
    const DataArray& got = reference.results[at];
    if (const auto found = difference(want[at], got, Notation::Matlab, kOctaveTolerance)) {
      fmt::print("reference: DIFFERS from Octave: {}{}\n", call_of(compilation.kernel(), reference, at),
                 *found);
      return kUsersFault;
    }
    has_same_bits = has_same_bits && !difference(want[at], got, Notation::Matlab);
  }
  fmt::print("reference: same as Octave{}\n", has_same_bits ? "" : ", but for rounding");
  return 0;
}

int compare_targets(Compilation& compilation, Calls calls, RunResult of_reference) {
  const Options& options = compilation.options();
  const Kernel& kernel = compilation.kernel();
  const Target& reference = target_named("reference");
  const Observed want = observe(compilation, calls, std::move(of_reference));
  if (want.results.empty() && want.traces.empty()) {
    throw UserError("nothing-to-compare", kernel.location,
                    fmt::format("{} leaves nothing to compare", kernel.name),
                    "Give it a result, or pass its values to a linked function.");
  }
  const ParameterValues& sizes = calls[0].parameters;
  fmt::print("Comparing {}{}{}\n", describe(kernel, want),
             sizes.empty() ? "" : " with " + parameters_text(sizes),
             calls.size() == 1 ? "" : fmt::format(", in {} calls", calls.size()));

  int status = options.against.empty() ? 0 : compare_with_octave(compilation, calls, want);
  for (const Target& target : targets()) {
    const bool is_named = std::count(options.targets.begin(), options.targets.end(), target.name) != 0;
    if (!is_named && (!options.targets.empty() || target.run == nullptr || &target == &reference)) continue;
    if (!is_named && target.name == "mpi" && !options.ranks) continue;
    try {
      const auto found =
          first_difference(kernel, want, observe(compilation, calls, target.run(compilation, calls)));
      fmt::print("{}: {}\n", target.name, found ? "DIFFERS: " + *found : "same as the reference");
      if (found) status = kUsersFault;
      if (found) fmt::print("{}", suspect_operators(compilation, target.name));
    } catch (const WrongOperator& error) {
      fmt::print("{}: DIFFERS:\n{}", target.name, error.what());
      status = kUsersFault;
    } catch (const StoppedRun& error) {
      compilation.linked().take_traces();
      fmt::print("{}: DIFFERS: it stops, and the reference does not:\n{}", target.name, error.what());
      status = kUsersFault;
    } catch (const Shortage&) {
      throw;
    } catch (const UserError& error) {
      // A target that the user did not name is skipped if it refuses the kernel or lacks its tools.
      if (is_named || target.name == "pthread") throw;
      compilation.linked().take_traces();
      fmt::print("{}: not checked: {}. {}\n", target.name, error.cause, error.way_out);
    }
    std::fflush(stdout);
  }
  return status;
}

}  // namespace

int verify_command(const Options& options) {
  if (!options.against.empty() && !options.types.empty())
    throw UsageError(
        "Octave runs the kernel in floating point, so --against does not go with --types; `kpnc fix --types` "
        "measures the error");
  Compilation compilation(options, Tracing::On);
  compilation.print_notes();
  ReferenceTrial trial = reference_trial(compilation);
  print_warning(trial.result.outputs);
  return with_memory_for([&] { return largest_array(compilation.kernel(), trial.calls[0].parameters); },
                         [&] { return compare_targets(compilation, trial.calls, std::move(trial.result)); });
}

}  // namespace kpnc
