// --target reference: runs the kernel in the interpreter.
#include <chrono>

#include "driver/data/memory.hpp"
#include "driver/errors.hpp"
#include "driver/targets/target.hpp"
#include "model/run/interpreter.hpp"
#include "model/run/region_interpreter.hpp"
#include "model/support/activity.hpp"

namespace kpnc {
namespace {

std::vector<RunData> interpret_here(Compilation& compilation, Calls calls, int64_t most_steps) {
  const LinkedCode& code = compilation.linked().code();
  const auto work = [&] {
    if (const RegionTree* tree = compilation.regions()) return interpret(*tree, calls, code, most_steps);
    std::vector<RunData> outputs;
    for (const RunData& inputs : calls) outputs.push_back(interpret(compilation.program(), inputs, code));
    return outputs;
  };
  return with_memory_for([&] { return largest_array(compilation.kernel(), calls[0].parameters); }, work);
}

// For a kernel with linked C, which may crash, and whose static variables must start afresh in every run.
std::vector<RunData> interpret_in_child(Compilation& compilation, Calls calls, int64_t most_steps) {
  const TemporaryFolder folder;
  const auto work = [&] {
    const std::vector<RunData> outputs = interpret_here(compilation, calls, most_steps);
    print_warning(outputs);
    write_outputs(folder / "outputs", compilation.kernel(), outputs);
    write_file(folder / "finished", "");
    return 0;
  };
  const auto report = [&](const std::string& message) { write_file(folder / "failure", message); };
  const Outcome outcome = run_forked([&] { return status_of(work, report); }, compilation.linked().launch());
  if (std::filesystem::exists(folder / "failure"))
    throw RelayedError(outcome.status, read_file(folder / "failure"));
  if (!std::filesystem::exists(folder / "finished")) fail_unfinished(compilation, outcome);
  return read_outputs(folder / "outputs", compilation.kernel(), calls);
}

}  // namespace

RunResult run_reference_within(Compilation& compilation, Calls calls, int64_t most_steps) {
  const auto run = compilation.linked().code().functions.empty() ? interpret_here : interpret_in_child;
  const Activity activity("running the reference");
  const auto start = std::chrono::steady_clock::now();
  RunResult result{run(compilation, calls, most_steps)};
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

RunResult run_reference(Compilation& compilation, Calls calls) {
  return run_reference_within(compilation, calls, INT64_MAX);
}

}  // namespace kpnc
