#include "frontend/matlab/lowering/loops/loop.hpp"

#include "frontend/matlab/lowering/statements/branches.hpp"
#include "frontend/matlab/lowering/statements/statements.hpp"
#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {

OpenLoop::OpenLoop(CallFrame& owner, const Command& statement)
    : frame(owner), command(statement), location(owner.target.here) {
  for (const std::string& name : command.assigned) {
    if (touches(command.carried, name) || command.live_after.contains(name)) wanted.insert(name);
  }
}

bool OpenLoop::is_read(const std::string& name) const {
  return member_of_flag(name) ||
         touches(command.carried, name.ends_with(kIsSetField) ? *parent_of(name) : name);
}

Names OpenLoop::subscripts_in_body(bool in_branches) const {
  const auto is_array = [&](const std::string& name) {
    const Local* local = frame.scope.find(name);
    return local ? local->value.has_elements() : command.assigned.contains(name);
  };
  return names_in_subscripts(command.body, is_array, in_branches);
}

bool OpenLoop::picks_members() const {
  return matlab::picks_members(command, [&](const std::string& name) {
    const Local* local = frame.scope.find(name);
    return local && local->value.container;
  });
}

void OpenLoop::restart_unrolled() const {
  if (frame.session.decisions.unrolled.insert(&command).second) throw Restart{};
}

Condition OpenLoop::goes_on() {
  Condition all = true;
  for (const std::string& flag : command.stop_flags) all = all && !is_nonzero(frame.scope.read(flag).at({}));
  return all.simplified();
}

void OpenLoop::take_value(const Index& counter) {
  const Tensor value = value_of(counter);
  if (counting_variable == counter_name || !(frame.target.is_program() || frame.target.has_regions())) {
    frame.scope.share(counter_name, value);
  } else {
    frame.scope.assign(counter_name, value);
  }
}

void OpenLoop::run_iteration(const Index& counter) {
  const auto run_body = [&] {
    if (value_of) take_value(counter);
    execute(frame, command.body);
  };
  branch_and_join(frame, goes_on(), command.assigned, wanted, run_body, {});
  frame.target.here = location;
}

}  // namespace kpnc::matlab
