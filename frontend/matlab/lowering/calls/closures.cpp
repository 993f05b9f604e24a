#include "frontend/matlab/lowering/calls/closures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/calls/calls.hpp"
#include "frontend/matlab/lowering/calls/function_body.hpp"
#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/expressions/reads.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

// `inner` is the anonymous function's own frame.
Values call_anonymous(CallFrame& inner, const Closure& closure, const Values& arguments, size_t count) {
  Session& session = inner.session;
  const Routine& routine = inner.routine();
  if (arguments.size() > routine.parameters.size() && !routine.has_varargin())
    refuse("argument-count", "the anonymous function is given too many arguments");
  if (session.callers.size() > limits::kCallDepth) refuse("too-deep", "this function calls itself");
  if (!session.callers.empty() && session.callers.back().routine) session.anonymous_calls = 0;
  if (++session.anonymous_calls > limits::kAnonymousCalls) {
    refuse("too-long",
           fmt::format("anonymous functions call each other more often than the limit of {}",
                       limits::kAnonymousCalls),
           "Write repeated calls as a loop.");
  }
  for (const auto& [name, value] : closure.captured) inner.scope.share(name, value);
  take_arguments(inner, arguments, [&](const std::string& name, const Tensor& leaf) {
    inner.scope.locals[name] = {leaf.is_scalar() ? leaf : inner.target.cheapened(leaf)};
  });
  inner.argument_count = arguments.size();
  session.callers.emplace_back();
  Values results = evaluate_many(inner, closure.source->children[0], count);
  session.callers.pop_back();
  return results;
}

bool is_assigned_in_loop(const Block& block, const std::string& name) {
  return has_command(block, [&](const Command& command) {
    const bool is_loop = command.kind == Command::Kind::For || command.kind == Command::Kind::While;
    return is_loop && touches(command.assigned, name);
  });
}

// Whether the variable's storage may be overwritten while a handle that is made now still lives.
bool may_change(const CallFrame& frame, const std::string& name) {
  const Routine& routine = frame.routine();
  const std::string root = root_of(name);
  // A parameter or a global may be a view of a variable of the caller's, and the handle may be returned.
  const bool is_parameter = routine.has_parameter(root);
  if (is_parameter && frame.session.callers.size() > 1) return true;
  if (routine.globals.contains(root)) return !frame.session.decisions.given_globals.contains(root);
  if (parent_of(name) || frame.scope.find(name)->value.container) return touches(routine.assignments, name);
  return routine.assignments.count(name) > (is_parameter ? 0 : 1) || is_assigned_in_loop(routine.body, name);
}

}  // namespace

Tensor make_closure(CallFrame& frame, const Node& node) {
  auto closure = std::make_shared<Closure>(Closure{&node, frame.callee});
  for (std::string name : node.kind == Node::Kind::Handle ? Names() : names_in(node)) {
    while (!frame.scope.find(name) && parent_of(name)) name = *parent_of(name);
    if (!frame.scope.find(name)) continue;
    // The handle keeps the value that the variable has now.
    const bool is_copied = may_change(frame, name);
    const Tensor value =
        frame.scope.find(name)->value.container ? read_whole(frame, name) : frame.scope.read(name);
    closure->captured.emplace(name, with_leaves(value, [&](const Tensor& leaf) {
                                return is_copied && leaf.effort.reads > 0 ? frame.target.snapshot(leaf, name)
                                                                          : leaf;
                              }));
  }
  Tensor handle = Scalar::number(0);
  handle.closure = closure;
  return handle;
}

Values call_closure(CallFrame& frame, const Closure& closure, const Values& arguments, size_t count) {
  const Node& source = *closure.source;
  Routine routine{"the anonymous function", source.location};
  for (size_t at = 1; at < source.children.size(); ++at)
    routine.parameters.push_back(source.children[at].text);
  CallFrame inner(frame.session, frame.target, {&routine, closure.home.unit, closure.home.is_library});
  Globals& globals = frame.session.globals;
  if (source.kind == Node::Kind::Handle)
    return globals.around_call(frame, [&] { return call_function(inner, source.text, arguments, count); });
  const Location location = frame.target.here;
  Values results =
      globals.around_call(frame, [&] { return call_anonymous(inner, closure, arguments, count); });
  frame.target.here = location;
  return results;
}

}  // namespace kpnc::matlab
