#include "driver/target.hpp"

#include <fmt/core.h>

#include <csignal>

#include "backend/c/kernel_printer.hpp"

namespace kpnc {
namespace {

constexpr Target kTargets[] = {
    {"reference", nullptr, run_reference}, {"pthread", compile_pthread, run_pthread},
    {"mex", generate_mex, nullptr},        {"systemc", generate_systemc, run_systemc},
    {"hls", generate_hls, run_hls},        {"verilog", generate_verilog, run_verilog},
};

}  // namespace

std::span<const Target> targets() { return kTargets; }

const Target& target_named(std::string_view name) {
  for (const Target& target : kTargets) {
    if (target.name == name) return target;
  }
  throw InternalError(fmt::format("there is no target {}", name));
}

void require_fixed_sizes(const Kernel& kernel, std::string_view who_needs_them) {
  if (kernel.parameters.empty()) return;
  throw UserError(kernel.location,
                  fmt::format("{} needs fixed sizes, and these are symbolic: {}", who_needs_them,
                              c::join(kernel.parameters)),
                  fmt::format("Fix each, as in --param {}=8.", kernel.parameters[0]));
}

std::string array_file(const TemporaryFolder& folder, size_t array) {
  return folder / fmt::format("array_{}.bin", array);
}

void write_arrays(const TemporaryFolder& folder, const RunData& data) {
  for (const auto& [array, bytes] : data.arrays) write_file(array_file(folder, array), as_text(bytes));
}

RunData read_outputs(const TemporaryFolder& folder, const Kernel& kernel, const ParameterValues& parameters) {
  RunData outputs{.parameters = parameters};
  for (size_t array = 0; array < kernel.arrays.size(); ++array) {
    if (kernel.arrays[array].is_output)
      outputs.arrays[array] = as_bytes(read_file(array_file(folder, array)));
  }
  return outputs;
}

void fail_as_kernel(const Kernel& kernel, size_t failure) {
  const Step& step = *c::failures_of(kernel).at(failure - 1);
  throw StoppedRun(step.location, step.message);
}

void fail_unfinished(Compilation& compilation, const Outcome& outcome) {
  const std::string cause = fmt::format("the run stopped before its end ({})", outcome.ending());
  if (outcome.signal == SIGKILL) throw UserError({}, cause, "It may have run out of memory.");
  if (compilation.options().links.empty()) throw InternalError(cause + "\n" + outcome.errors);
  throw StoppedRun({}, cause, outcome.errors + "Look for a fault, or a call of exit, in the linked C.");
}

}  // namespace kpnc
