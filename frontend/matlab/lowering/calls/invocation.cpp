#include "frontend/matlab/lowering/calls/invocation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/calls/firing.hpp"
#include "frontend/matlab/lowering/calls/function_body.hpp"
#include "frontend/matlab/lowering/calls/recursion.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

Values call_inline(CallFrame& frame, const Callee& callee, const Values& arguments, size_t count) {
  const Routine& routine = *callee.routine;
  const Location location = frame.target.here;
  CallFrame inner(frame.session, frame.target, callee);
  take_arguments(inner, arguments, [&](const std::string& name, const Tensor& leaf) {
    // The caller's variables cannot change during the call, so they are read where they are.
    const bool is_shared = !leaf.effort.is_computed && (frame.target.is_program() || !leaf.is_scalar());
    if (is_shared) {
      inner.scope.locals[name] = {leaf};
    } else {
      inner.scope.assign(name, leaf);
    }
  });
  run_body(inner, arguments.size(), count);
  frame.target.here = location;
  Values results;
  for (size_t at = 0; at < std::max<size_t>(count, routine.results.empty() ? 0 : 1); ++at) {
    if (count > 0 || inner.scope.find(routine.result_name(at))) results.push_back(result_of(inner, at));
  }
  return results;
}

}  // namespace

Values invoke(CallFrame& frame, const Callee& callee, const Values& arguments, size_t result_count) {
  const Routine& routine = *callee.routine;
  const size_t depth = frame.session.callers.size();
  if (!callee.is_library || depth > limits::kCallDepth) check_recursion(frame.session, routine, arguments);
  if (depth > limits::kCallDepth) {
    refuse("too-deep", fmt::format("calls are nested deeper than the limit of {}", limits::kCallDepth),
           "Join some of these functions.");
  }
  if ((arguments.size() > routine.parameters.size() && !routine.has_varargin()) ||
      (result_count > routine.results.size() && !routine.has_varargout())) {
    refuse("argument-count",
           fmt::format("{} is not {} with {} arguments and {} results", routine.name,
                       callee.is_library ? "supported" : "defined", arguments.size(), result_count));
  }
  if (!frame.target.is_program()) return call_inline(frame, callee, arguments, result_count);

  const auto is_number = [](const Tensor& value) { return value.is_scalar() || value.text(); };
  const auto is_constant = [](const Tensor& value) {
    return value.closure || value.constants(1) || value.text();
  };
  Values leaves = leaves_in(arguments);
  // Empty members only carry a type, as T.acc does in cast(x, 'like', T.acc), and are not data.
  if (has_container(arguments)) std::erase_if(leaves, [](const Tensor& leaf) { return leaf.count().is(0); });
  const bool takes_scalar_data =
      std::ranges::all_of(leaves, is_number) && !std::ranges::all_of(leaves, is_constant);
  const bool fires_first = !callee.is_library && result_count > 0 &&
                           !frame.session.decisions.traced.contains(routine.name) &&
                           (takes_scalar_data || frame.session.too_long.contains(&routine));
  const auto attempt = [&](bool fires) {
    return fires ? fire(frame.session, callee, arguments, result_count)
                 : call_inline(frame, callee, arguments, result_count);
  };
  const Location location = frame.target.here;
  const Target::Action undo = frame.target.checkpoint();
  try {
    return attempt(fires_first);
  } catch (const NotStatic& first) {
    if (frame.session.program().statement_count() > limits::kMatlabStatements)
      frame.session.too_long.insert(&routine);
    undo();
    frame.session.callers.resize(depth);
    frame.target.here = location;
    try {
      return attempt(!fires_first);
    } catch (const NotStatic& second) {
      const NotStatic& fired = fires_first ? first : second;
      const NotStatic& inlined = fires_first ? second : first;
      // Why a built-in function cannot be fired helps the user only if there are sizes to fix.
      if (!frame.session.decisions.fires_on_arrays || inlined.cause == fired.cause ||
          (callee.is_library && frame.session.space.kernel().parameters.empty()))
        throw NotStatic(inlined);
      throw NotStatic(
          "not-static", inlined.location,
          fmt::format("{}; and {} cannot run as one firing, because {}", inlined.cause,
                      callee.is_library ? frame.target.library_function : routine.name, fired.cause),
          fired.way_out);
    }
  }
}

}  // namespace kpnc::matlab
