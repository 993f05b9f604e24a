#include <fmt/core.h>

#include <algorithm>

#include "driver/commands/commands.hpp"
#include "driver/data/binding.hpp"
#include "driver/data/compare.hpp"
#include "driver/errors.hpp"
#include "driver/operators/library.hpp"
#include "driver/target.hpp"
#include "driver/tools/octave.hpp"

namespace kpnc {
namespace {

// All that a run can be judged by.
struct Observed {
  std::vector<DataArray> results;
  std::vector<Trace> traces;
};

Observed observe(const Target& target, Compilation& compilation, const RunData& inputs) {
  const RunResult result = target.run(compilation, inputs);
  return {results_of(compilation.kernel(), inputs, result.outputs), compilation.linked().take_traces()};
}

std::optional<std::string> first_difference(const Kernel& kernel, const Observed& want, const Observed& got) {
  for (size_t at = 0; at < want.results.size(); ++at) {
    if (auto found = difference(want.results[at], got.results[at], kernel.notation)) return found;
  }
  for (size_t at = 0; at < want.traces.size(); ++at) {
    if (auto found = difference(want.traces[at], got.traces[at])) return found;
  }
  return std::nullopt;
}

// "edges (48x64), the arguments of emit (36 calls)"
std::string describe(const Observed& observed) {
  std::string text;
  for (const DataArray& result : observed.results)
    text += fmt::format(", {} ({})", result.name, shape_text(result.shape));
  for (const Trace& trace : observed.traces) {
    text += fmt::format(", the arguments of {} ({} call{})", trace.function, trace.calls(),
                        trace.calls() == 1 ? "" : "s");
  }
  return text.substr(2);
}

int compare_with_octave(Compilation& compilation, const RunData& inputs, const Observed& reference) {
  const std::vector<DataArray> want = run_in_octave(compilation, inputs);
  bool has_same_bits = true;
  for (size_t at = 0; at < want.size(); ++at) {
    const DataArray& got = reference.results[at];
    if (const auto found = difference(want[at], got, Notation::Matlab, kOctaveTolerance)) {
      fmt::print("reference: DIFFERS from Octave: {}\n", *found);
      return kUsersFault;
    }
    has_same_bits = has_same_bits && !difference(want[at], got, Notation::Matlab);
  }
  fmt::print("reference: same as Octave{}\n", has_same_bits ? "" : ", but for rounding");
  return 0;
}

}  // namespace

int verify_command(const Options& options) {
  Compilation compilation(options, Tracing::On);
  const Kernel& kernel = compilation.kernel();
  const RunData inputs =
      bind_arguments(kernel, compilation.data(), options.frontend.parameters, options.seed);
  compilation.print_notes();
  const Target& reference = target_named("reference");
  const Observed want = observe(reference, compilation, inputs);
  if (want.results.empty() && want.traces.empty()) {
    throw UserError(kernel.location, fmt::format("{} leaves nothing to compare", kernel.name),
                    "Give it a result, or pass its values to a linked function.");
  }
  fmt::print("Comparing {}{}\n", describe(want),
             inputs.parameters.empty() ? "" : " with " + parameters_text(inputs.parameters));

  int status = options.against.empty() ? 0 : compare_with_octave(compilation, inputs, want);
  for (const Target& target : targets()) {
    const bool is_named = std::count(options.targets.begin(), options.targets.end(), target.name) != 0;
    if (!is_named && (!options.targets.empty() || target.run == nullptr || &target == &reference)) continue;
    try {
      const auto found = first_difference(kernel, want, observe(target, compilation, inputs));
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
    } catch (const UserError& error) {
      // Without --target, one that cannot take this kernel, or lacks its tools, does not hold up the others.
      if (is_named || target.name == "pthread") throw;
      compilation.linked().take_traces();
      fmt::print("{}: not checked: {}. {}\n", target.name, error.cause, error.way_out);
    }
    std::fflush(stdout);
  }
  return status;
}

}  // namespace kpnc
