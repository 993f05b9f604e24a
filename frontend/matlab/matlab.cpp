// Which form a kernel is lowered to: one static Program if it can be, and otherwise regions.
#include "frontend/matlab/matlab.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/kernel_lowering.hpp"
#include "frontend/matlab/targets/program_target.hpp"
#include "frontend/matlab/targets/region_target.hpp"
#include "frontend/matlab/values/arrays.hpp"
#include "frontend/matlab/values/signs.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/program/print_program.hpp"
#include "model/program/verify_program.hpp"
#include "model/region/print_regions.hpp"
#include "model/region/verify_regions.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::matlab {
namespace {

const Routine& find_kernel(const Unit& unit, const FrontendOptions& options) {
  if (options.function) {
    for (const Routine& function : unit.functions) {
      if (function.name == *options.function) return function;
    }
    throw UserError("no-such-name", {unit.source},
                    fmt::format("there is no function named {}", *options.function));
  }
  if (!unit.script.body.empty()) return unit.script;
  if (unit.functions.empty())
    throw UserError("which-kernel", {unit.source}, "the file holds neither a function nor a script");
  return unit.functions[0];
}

KernelCall call_of(Sources& sources, const FrontendOptions& options, std::optional<size_t> results = {}) {
  const Routine& routine = find_kernel(sources.kernel(), options);
  if (results > routine.results.size() && !routine.has_varargout())
    throw UserError("no-such-name", routine.location,
                    fmt::format("{} has fewer than {} results", routine.name, *results));
  const size_t all =
      routine.has_varargout() ? std::max<size_t>(routine.named_results(), 1) : routine.results.size();
  return {sources, routine, options, results.value_or(all)};
}

template <typename KernelTarget>
auto lower_with(const KernelCall& call, Decisions& decisions) {
  while (true) {
    try {
      KernelTarget target({.name = call.routine.name, .location = call.routine.location}, decisions);
      lower_kernel(call, decisions, target, target);
      return std::move(target).finish();
    } catch (const Restart&) {
      // The decisions have changed, so the next attempt gets further.
    } catch (const UncertainClass&) {
      if (std::ranges::includes(decisions.unrolled, decisions.class_hiding)) throw;
      decisions.unrolled.insert(decisions.class_hiding.begin(), decisions.class_hiding.end());
    } catch (const UserError&) {
      // reduce_either_way makes the result's width depend on the number of rows, which later code may not
      // accept. So the next attempt does without it.
      if (!std::exchange(decisions.has_single_rows, false)) throw;
      decisions.takes_single_rows = false;
    }
  }
}

RegionTree lower_to_regions(const KernelCall& call, Decisions decisions) {
  try {
    return lower_with<RegionTarget>(call, decisions);
  } catch (const UserError&) {
    // Branches on an option, such as a method's name, may differ in class or size. With every given argument
    // fixed, only one side of each is lowered.
    if (std::ranges::includes(decisions.fixed, decisions.given)) throw;
    decisions.fixed.insert(decisions.given.begin(), decisions.given.end());
    return lower_with<RegionTarget>(call, decisions);
  }
}

Program lower_to_program(const KernelCall& call, Decisions decisions) {
  try {
    return lower_with<ProgramTarget>(call, decisions);
  } catch (const NotStatic& refusal) {
    const bool is_static =
        decisions.is_too_long_to_unroll || dynamic_cast<const NotAffine*>(&refusal) != nullptr;
    if (!is_static || call.results == 0 || !decisions.fires_on_arrays) throw;
    decisions.is_one_firing = true;
    try {
      return lower_with<ProgramTarget>(call, decisions);
    } catch (const NotStatic&) {
      throw NotStatic(refusal);
    }
  }
}

template <typename Form>
Form lower_in_passes(Form (*lower)(const KernelCall&, Decisions), const KernelCall& call,
                     const Decisions& first) {
  Form form = run_pass("front-end", [&] {
    std::optional<Form> lowered;
    limit_lowering(call.routine.location, [&] { lowered = lower(call, first); });
    return *std::move(lowered);
  });
  if constexpr (std::is_same_v<Form, Program>) run_pass("signs", form, [](Program& it) { decide_signs(it); });
  return form;
}

LoweredKernel lower_to_either(const KernelCall& call, const Decisions& first) {
  const bool is_script = &call.routine == &call.sources.kernel().script;
  if (call.options.wants_regions && !is_script) return lower_in_passes(lower_to_regions, call, first);
  try {
    return lower_in_passes(lower_to_program, call, first);
  } catch (const UserError& refusal) {
    // A script's arrays have no bounds, and a tree of regions needs bounds.
    if (is_script) throw;
    RegionTree tree = lower_in_passes(lower_to_regions, call, first);
    tree.cause = {refusal.location, refusal.cause};
    tree.way_to_static = refusal.way_out;
    return tree;
  }
}

}  // namespace

Program read_program(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options) {
  Sources sources(source, options.include_folders);
  FrontendOptions for_network = options;
  for_network.needs_network = true;
  const KernelCall call = call_of(sources, for_network);
  return lower_in_passes(lower_to_program, call, first_decisions(call));
}

RegionTree read_regions(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options) {
  Sources sources(source, options.include_folders);
  const KernelCall call = call_of(sources, options);
  return lower_in_passes(lower_to_regions, call, first_decisions(call));
}

LoweredKernel read_kernel(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options,
                          std::optional<size_t> results) {
  Sources sources(source, options.include_folders);
  const KernelCall call = call_of(sources, options, results);
  return lower_to_either(call, first_decisions(call));
}

Signature signature_of(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options,
                       size_t arguments) {
  Sources sources(source, {});
  const KernelCall call = call_of(sources, options);
  const Routine& routine = call.routine;
  if (&routine == &sources.kernel().script)
    throw UserError("which-kernel", {source}, "this is a script, and only a function can be called");
  if (arguments > routine.parameters.size() && !routine.has_varargin())
    throw UserError("host-call", routine.location, "the call has more arguments than the function names");
  Signature signature{routine.location,
                      {},
                      call.results,
                      routine.mentioned.contains("nargout") || routine.mentioned.contains("nargoutchk"),
                      routine.has_varargout()};
  for (size_t at = 0; at < arguments; ++at) signature.parameters.push_back(routine.parameter_name(at));
  return signature;
}

LoweredKernel read_call(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options,
                        size_t results, FilesRead& files) {
  Sources sources(source, options.include_folders);
  sources.on_read = [&](const std::shared_ptr<const SourceFile>& file) { files[file->path] = file; };
  const KernelCall call = call_of(sources, options, results);
  Decisions first = first_decisions(call);
  first.is_for_host = true;
  LoweredKernel lowered = lower_to_either(call, first);
  // A host shows no notes, so it would silently get another class than the function gives in MATLAB.
  for (const Binding& result : kernel_in(lowered).results) {
    if (result.has_uncertain_class) {
      throw UserError("host-call", call.routine.location,
                      fmt::format("the class of '{}' depends on the path taken", result.name),
                      "Convert it to one class at the end.");
    }
  }
  return lowered;
}

}  // namespace kpnc::matlab
