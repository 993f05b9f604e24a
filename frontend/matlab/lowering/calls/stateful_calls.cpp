#include "frontend/matlab/lowering/calls/stateful_calls.hpp"

#include <algorithm>

#include "frontend/matlab/lowering/calls/closures.hpp"
#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/syntax/flow.hpp"

namespace kpnc::matlab {
namespace {

bool keeps_state(Session& session, const std::string& name, const Unit& caller,
                 std::set<const Routine*>& seen) {
  const Callee callee = session.sources.find_user_function(name, caller);
  const Routine* routine = callee.routine;
  if (!routine)
    return session.declarations.linked.contains(name) && !session.declarations.pure.contains(name);
  if (!seen.insert(routine).second) return false;
  return !routine->persistent.empty() || !routine->assigned_globals.empty() ||
         std::ranges::any_of(routine->mentioned, [&](const std::string& inner) {
           return !routine->assignments.contains(inner) && !routine->has_parameter(inner) &&
                  keeps_state(session, inner, *callee.unit, seen);
         });
}

bool keeps_state(Session& session, const Closure& closure, std::set<const Routine*>& seen) {
  return std::ranges::any_of(names_in(*closure.source), [&](const std::string& name) {
    const auto captured = closure.captured.find(name);
    if (captured == closure.captured.end()) return keeps_state(session, name, *closure.home.unit, seen);
    return std::ranges::any_of(leaves_of(captured->second), [&](const Tensor& leaf) {
      return leaf.closure && keeps_state(session, *leaf.closure, seen);
    });
  });
}

}  // namespace

std::optional<std::string> calls_with_state(CallFrame& frame, const Node& node) {
  std::set<const Routine*> seen;
  for (const std::string& name : names_in(node)) {
    if (!frame.is_variable(name) && keeps_state(frame.session, name, *frame.callee.unit, seen)) return name;
    for (const std::string& part : affected_names({name}, frame.scope.locals)) {
      const Local* local = frame.scope.find(part);
      if (local && local->value.closure && keeps_state(frame.session, *local->value.closure, seen))
        return part;
    }
  }
  return std::nullopt;
}

}  // namespace kpnc::matlab
