#include "frontend/matlab/lowering/statements/statements.hpp"

#include "frontend/matlab/lowering/calls/linked_calls.hpp"
#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/loops/for_loop.hpp"
#include "frontend/matlab/lowering/loops/while_loop.hpp"
#include "frontend/matlab/lowering/statements/assignments.hpp"
#include "frontend/matlab/lowering/statements/branches.hpp"
#include "frontend/matlab/lowering/statements/dropped_calls.hpp"
#include "frontend/matlab/lowering/statements/error_calls.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::matlab {
namespace {

void execute_loop(CallFrame& frame, const Command& command) {
  const Names outer_flags = frame.stop_flags;
  frame.stop_flags.insert(command.stop_flags.begin(), command.stop_flags.end());
  OpenLoop loop(frame, command);
  if (command.kind == Command::Kind::For) {
    lower_for(loop);
  } else {
    lower_while(loop);
  }
  frame.stop_flags = outer_flags;
}

void execute_command(CallFrame& frame, const Command& command) {
  if (!frame.callee.is_library) frame.target.here = command.location;
  count_lowering_step(frame.target.here);
  switch (command.kind) {
    case Command::Kind::If:
      return only_reports(frame, command) ? leave_out(frame, command) : execute_if(frame, command);
    case Command::Kind::For:
    case Command::Kind::While: return execute_loop(frame, command);
    case Command::Kind::Persistent: return frame.session.persistent.declare(frame, command.targets[0].text);
    case Command::Kind::Global: return frame.session.globals.declare(frame, command.targets[0].text);
    default: break;
  }
  if (is_linked_call(frame, command)) return execute_linked_call(frame, command);
  if (command.kind == Command::Kind::Assign) return execute_assignment(frame, command);
  // An expression by itself only prints its value, unless it is a call.
  const bool is_call = command.value.kind == Node::Kind::Apply || command.value.kind == Node::Kind::Name;
  if (execute_error_call(frame, command.value)) return;
  if (has_no_effect(frame, command.value, Use::Statement) || !is_call) return leave_out(frame, command.value);
  evaluate_many(frame, command.value, 0);
}

}  // namespace

void execute(CallFrame& frame, const Block& block) {
  for (const Command& command : block) {
    try {
      execute_command(frame, command);
      frame.session.persistent.mark_as_set(frame, command.first_assigned);
    } catch (const UserError& error) {
      if (error.location.file) throw;
      throw UserError(error.name, frame.target.here, error.cause, error.way_out);
    }
  }
}

}  // namespace kpnc::matlab
