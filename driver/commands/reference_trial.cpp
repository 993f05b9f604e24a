#include "driver/commands/reference_trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "driver/data/binding.hpp"
#include "driver/errors.hpp"

namespace kpnc {
namespace {

constexpr int64_t kCallsWithState = 4;
// The kinds of random data, in the order of trying: any numbers, then 1 to 9, then 1 to 2. Small whole
// numbers are valid where a kernel uses its data as subscripts.
constexpr std::optional<uint64_t> kGreatestElements[] = {std::nullopt, 9, 2};

std::vector<RunData> random_calls(Compilation& compilation, std::optional<uint64_t> greatest) {
  const Options& options = compilation.options();
  const Kernel& kernel = compilation.kernel();
  const std::optional<Blocks>& blocks = compilation.blocks();
  std::vector<RunData> calls;
  for (int64_t call = 0; call < options.calls.value_or(kernel.has_lasting_state ? kCallsWithState : 1);
       ++call) {
    // The call's number goes into the high bits, so that --seed 2 does not repeat a call of --seed 1.
    const uint64_t seed = options.seed + (static_cast<uint64_t>(call) << 32);
    const auto bind = [&](const std::vector<DataArray>& data) {
      return bind_arguments(kernel, data, options.frontend.parameters, seed, greatest);
    };
    calls.push_back(blocks ? bind(blocks->of_call(call)) : bind(compilation.data()));
  }
  return calls;
}

bool makes_up_data(Compilation& compilation) {
  return std::ranges::any_of(compilation.kernel().arguments, [&](const Binding& argument) {
    return (argument.array || argument.parameter) && find_named(compilation.data(), argument.name) == nullptr;
  });
}

// The interpreter steps after which a run counts as endless: a few seconds' worth, plus enough for some
// dozens of matrix products of the inputs' size.
int64_t step_budget(const Kernel& kernel, const RunData& inputs) {
  double elements = 0;
  for (const auto& [array, bytes] : inputs.arrays)
    elements += static_cast<double>(bytes.size()) / kernel.arrays[array].type.bytes();
  for (const auto& [name, size] : inputs.parameters) elements += std::abs(static_cast<double>(size));
  return static_cast<int64_t>(std::min(2e7 + 50 * std::pow(elements, 1.5), 1e18));
}

}  // namespace

ReferenceTrial reference_trial(Compilation& compilation) {
  ReferenceTrial trial;
  if (compilation.regions() == nullptr || !makes_up_data(compilation)) {
    trial.calls = random_calls(compilation, std::nullopt);
    trial.result = run_reference(compilation, trial.calls);
    return trial;
  }
  const Kernel& kernel = compilation.kernel();
  std::string failure;
  for (const std::optional<uint64_t>& greatest : kGreatestElements) {
    if (greatest) {
      fmt::print("On random data, the kernel stops:\n  {}\nTrying whole numbers from 1 to {}.\n",
                 failure.substr(0, failure.find('\n')), *greatest);
      std::fflush(stdout);
    }
    trial.calls = random_calls(compilation, greatest);
    // Report a missing linked function here, so that the data are not blamed for it.
    compilation.linked().code();
    const auto run = [&] {
      trial.result = run_reference_within(compilation, trial.calls, step_budget(kernel, trial.calls[0]));
      return 0;
    };
    const int status = status_of(run, [&](const std::string& message) { failure = message; });
    if (status == 0) return trial;
    if (status != kUsersFault) throw RelayedError(status, failure);
    compilation.linked().take_traces();
  }
  fmt::print(stderr, "{}", failure);
  throw UserError("endless-run", kernel.location,
                  fmt::format("{} does not run to its end on random data", kernel.name),
                  "Give data that suit it with --input. Only the arguments that have none are made up.");
}

}  // namespace kpnc
