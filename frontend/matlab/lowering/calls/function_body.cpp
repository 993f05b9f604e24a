#include "frontend/matlab/lowering/calls/function_body.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/calls/recursion.hpp"
#include "frontend/matlab/lowering/expressions/reads.hpp"
#include "frontend/matlab/lowering/statements/statements.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {

void take_arguments(CallFrame& frame, const Values& arguments, const Scope::AssignArray& assign_array) {
  const Routine& routine = frame.routine();
  const size_t named = std::min(arguments.size(), routine.named_parameters());
  for (size_t at = 0; at < named; ++at)
    frame.scope.scatter(routine.parameters[at], arguments[at], assign_array);
  if (routine.has_varargin())
    frame.scope.scatter("varargin",
                        cell_row({arguments.begin() + static_cast<ptrdiff_t>(named), arguments.end()}),
                        assign_array);
  frame.arguments = arguments;
}

void run_body(CallFrame& frame, size_t argument_count, size_t result_count) {
  frame.argument_count = argument_count;
  frame.result_count = result_count;
  if (frame.is_script()) frame.tokens.find(frame, frame.routine().body);
  frame.scope.note_presence("");
  Values arguments;
  const Names parameters(frame.routine().parameters.begin(), frame.routine().parameters.end());
  for (const auto& [name, local] : frame.scope.locals) {
    if (covers(parameters, name) && !local.value.container) arguments.push_back(local.value);
  }
  std::vector<Caller>& callers = frame.session.callers;
  const size_t depth = callers.size();
  callers.push_back({frame.callee.routine, elements_in(arguments), frame.arguments});
  execute(frame, frame.routine().body);
  frame.session.persistent.leave_function(frame);
  frame.session.globals.leave_function(frame);
  callers.resize(depth);
}

Tensor result_of(CallFrame& frame, size_t number) {
  const std::string name = frame.routine().result_name(number);
  // A dropped result under a test most likely words an error message, on a path that good data never take. So
  // that path stops, and the kernel is not refused.
  if (frame.dropped.names().contains(name) && frame.session.open_tests > 0 && frame.target.has_regions()) {
    const std::string cause = fmt::format(
        "the result of {} comes from printing, plotting or timing, which is dropped", frame.routine().name);
    frame.session.note("stops-here", frame.target.here, cause + "; a run that gets here stops");
    frame.target.raise(cause);
    return Tensor::of_text("?");
  }
  frame.dropped.check_result(name);
  if (!frame.scope.find(name)) {
    throw UserError("argument-count", frame.callee.is_library ? frame.target.here : frame.routine().location,
                    fmt::format("{} gives its result '{}' no value", frame.routine().name, name),
                    frame.session.callers.empty() && number > 0
                        ? fmt::format("Ask for fewer: --results {}", number)
                        : "");
  }
  if (!frame.routine().persistent.contains(name)) return read_assigned(frame, name);
  // A persistent result is copied, since a second call in the same expression would change it.
  return with_leaves(frame.scope.read(name),
                     [&](const Tensor& leaf) { return frame.target.snapshot(leaf, name); });
}

}  // namespace kpnc::matlab
