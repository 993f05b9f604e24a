#include "frontend/matlab/lowering/variables/globals.hpp"

#include <fmt/core.h>

#include "frontend/matlab/lowering/expressions/reads.hpp"
#include "frontend/matlab/lowering/frame.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {

void Globals::declare(CallFrame& frame, const std::string& name) {
  if (!frame.target.is_program() && !frame.target.has_regions())
    throw NotStatic("global-state", frame.target.here, fmt::format("it uses the global variable '{}'", name));
  Decisions& decisions = frame.session.decisions;
  if (decisions.is_for_host)
    refuse("global-state", fmt::format("'{}' is global", name), "Pass it as an argument.");
  if (decisions.spare_names.contains(name) && decisions.given_globals.insert(name).second) throw Restart{};
  erase_whole(frame.scope.locals, name);
  if (values_.contains(name)) frame.scope.share(name, values_.at(name));
  if (!frame.routine().assigned_globals.contains(name)) return;
  if (decisions.given_globals.contains(name)) {
    refuse("global-state",
           fmt::format("the global variable '{}' comes from the caller, and is assigned here", name),
           "Return its new value as a result, or keep it in a persistent variable.");
  }
  frame.session.note("differs-from-matlab", frame.target.here,
                     fmt::format("the global variable '{}' is set for this kernel alone", name));
}

void Globals::copy_assigned(CallFrame& frame) {
  for (const std::string& name : frame.routine().assigned_globals) {
    if (frame.scope.find(name)) {
      values_[name] = read_whole(frame, name);
    } else {
      values_.erase(name);
    }
  }
}

Values Globals::around_call(CallFrame& caller, const std::function<Values()>& call) {
  const size_t version = version_;
  copy_assigned(caller);
  Values results = call();
  if (version_ == version) return results;
  for (const std::string& name : caller.routine().globals) {
    // The callee may have left it without a value, as g = toc does.
    erase_whole(caller.scope.locals, name);
    if (values_.contains(name)) caller.scope.share(name, values_.at(name));
  }
  return results;
}

void Globals::leave_function(CallFrame& frame) {
  const Names& assigned = frame.routine().assigned_globals;
  if (assigned.empty() || frame.session.callers.size() == 1) return;
  if (frame.session.open_tests > 0) {
    refuse("global-state",
           fmt::format("{} assigns the global variable '{}', and is called in a loop or under a test",
                       frame.routine().name, *assigned.begin()),
           "Set it once, before the loop or the test, or pass it in and return it.");
  }
  copy_assigned(frame);
  // The value may read the caller's variables, which can change after this call.
  for (const std::string& name : assigned) {
    if (!values_.contains(name)) continue;
    values_[name] = with_leaves(values_.at(name), [&](const Tensor& leaf) {
      return leaf.effort.reads > 0 ? frame.target.snapshot(leaf, name) : leaf;
    });
  }
  ++version_;
}

}  // namespace kpnc::matlab
