#include "driver/targets/target.hpp"

#include <fmt/core.h>

#include "backend/c/kernel_printer.hpp"
#include "driver/errors.hpp"

namespace kpnc {
namespace {

constexpr Target kTargets[] = {
    {"reference", nullptr, run_reference}, {"pthread", compile_pthread, run_pthread},
    {"mex", generate_mex, nullptr},        {"systemc", generate_systemc, run_systemc, true},
    {"hls", generate_hls, run_hls, true},  {"verilog", generate_verilog, run_verilog},
    {"mpi", generate_mpi, run_mpi},
};

}  // namespace

std::span<const Target> targets() { return kTargets; }

const Target& target_named(std::string_view name) {
  for (const Target& target : kTargets) {
    if (target.name == name) return target;
  }
  throw InternalError(fmt::format("there is no target {}", name));
}

void print_warning(const std::vector<RunData>& outputs) {
  for (const RunData& call : outputs) {
    if (const std::optional<Note>& warning = call.warning)
      return print_note({warning->location, warning->text, "kernel-warning"});
  }
}

void require_fixed_sizes(const Kernel& kernel, std::string_view who_needs_them) {
  if (kernel.parameters.empty()) return;
  throw UserError("symbolic-sizes", kernel.location,
                  fmt::format("{} needs fixed sizes, and these are symbolic: {}", who_needs_them,
                              c::join(kernel.parameters)),
                  fmt::format("Fix each, as in --param {}=8.", kernel.parameters[0]));
}

void fail_as_kernel(const Kernel& kernel, int failure) {
  const c::Failure failed = c::failures_of(kernel).at(static_cast<size_t>(std::abs(failure)) - 1);
  if (failure < 0) throw Shortage("no-memory", failed.location, failed.message, kMoreMemory);
  throw StoppedRun("run-stopped", failed.location, failed.message);
}

void fail_unfinished(Compilation& compilation, const Outcome& outcome) {
  const std::string cause = fmt::format("the run stopped before its end ({})", outcome.ending());
  rule_out_shortage("the run", outcome);
  if (compilation.options().links.empty()) throw InternalError(cause + "\n" + outcome.errors);
  throw StoppedRun("run-stopped", {}, cause,
                   outcome.errors + "Look for a fault, or a call of exit, in the linked C.");
}

}  // namespace kpnc
