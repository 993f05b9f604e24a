// Lowering runs a MATLAB function as far as the compiler knows the values, and emits the rest into a Target.
// A CallFrame is the state of one such call. The functions that work on it are grouped by what they lower:
//
//   statements/   Starts at execute(): assignments, branches, error(), and statements that are dropped.
//   loops/        for and while.
//   expressions/  Starts at evaluate().
//   calls/        Starts at call_function(): what a name means, and whether it is inlined or fired.
//   variables/    Where values are kept.
#pragma once

#include "frontend/matlab/lowering/earlier_attempts.hpp"
#include "frontend/matlab/lowering/session.hpp"
#include "frontend/matlab/lowering/variables/dropped_values.hpp"
#include "frontend/matlab/lowering/variables/scope.hpp"
#include "frontend/matlab/lowering/variables/script_tokens.hpp"

namespace kpnc::matlab {

struct CallFrame {
  // What `end` stands for: it is in subscript `position`, of `count`, of an array of this shape.
  struct EndContext {
    Shape shape;
    size_t position;
    size_t count;
  };

  CallFrame(Session& shared, Target& output, const Callee& function);

  const Routine& routine() const { return *callee.routine; }
  bool is_script() const { return callee.routine == &callee.unit->script; }
  // The result has no routine if the user has no function of this name.
  Callee user_function(const std::string& name) const;
  bool is_variable(const std::string& name) const;
  // Whether no variable, C function or function of the user's hides the built-in meaning of the name.
  bool is_built_in(const std::string& name) const;
  // Makes the node the source location of what is emitted next. Library code keeps that of the user's call.
  void place(const Node& node);

  Session& session;
  Target& target;
  const Callee callee;
  Scope scope;
  Values arguments;              // As they were passed. Empty for the kernel itself.
  size_t argument_count = 0;     // nargin
  size_t result_count = 0;       // nargout
  std::vector<EndContext> ends;  // One for each subscript that is being evaluated.
  Names stop_flags;              // The Command::stop_flags of the loops around the code being lowered.
  DroppedValues dropped;
  ScriptTokens tokens;
  EarlierAttempts earlier;
};

}  // namespace kpnc::matlab
