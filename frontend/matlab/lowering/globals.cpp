// Global variables, as far as they are constants: the caller gives them, or a function sets them on every
// path. Inside a function they are variables like any other, which are handed on around each call.
#include <fmt/core.h>

#include "frontend/matlab/lowering/lowering.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {

void Lowering::declare_global(const std::string& name) {
  if (!target_.is_program() && !target_.has_regions())
    throw NotStatic("global-state", target_.here, fmt::format("it uses the global variable '{}'", name));
  Decisions& decisions = session_.decisions;
  if (decisions.is_for_host)
    refuse("global-state", fmt::format("'{}' is global", name), "Pass it as an argument.");
  if (decisions.spare_names.contains(name) && decisions.given_globals.insert(name).second) throw Restart{};
  erase_whole(scope_.locals, name);
  if (session_.globals.contains(name)) scope_.share(name, session_.globals.at(name));
  if (!callee_.routine->assigned_globals.contains(name)) return;
  if (decisions.given_globals.contains(name)) {
    refuse("global-state",
           fmt::format("the global variable '{}' comes from the caller, and is assigned here", name),
           "Return its new value as a result, or keep it in a persistent variable.");
  }
  session_.note("differs-from-matlab", target_.here,
                fmt::format("the global variable '{}' is set for this kernel alone", name));
}

void Lowering::lend_globals() {
  for (const std::string& name : callee_.routine->assigned_globals) {
    if (scope_.find(name)) {
      session_.globals[name] = read_whole(name);
    } else {
      session_.globals.erase(name);
    }
  }
}

void Lowering::take_globals(size_t version) {
  if (session_.globals_version == version) return;
  for (const std::string& name : callee_.routine->globals) {
    if (session_.globals.contains(name)) scope_.share(name, session_.globals.at(name));
  }
}

void Lowering::leave_globals() {
  const Names& assigned = callee_.routine->assigned_globals;
  if (assigned.empty() || session_.callers.size() == 1) return;
  if (session_.open_tests > 0) {
    refuse("global-state",
           fmt::format("{} assigns the global variable '{}', and is called in a loop or under a test",
                       callee_.routine->name, *assigned.begin()),
           "Set it once, before the loop or the test, or pass it in and return it.");
  }
  lend_globals();
  // The storage may be that of the caller's variables.
  for (const std::string& name : assigned) {
    if (!session_.globals.contains(name)) continue;
    session_.globals[name] = with_leaves(session_.globals.at(name), [&](const Tensor& leaf) {
      return leaf.effort.reads > 0 ? target_.snapshot(leaf, name) : leaf;
    });
  }
  ++session_.globals_version;
}

}  // namespace kpnc::matlab
