// Calls of functions that are written in C. A function file declares them with %function or %pure. In a
// script of Compaan's dialect, any call that is not of a MATLAB function is one.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// Whether the statement is such a call, with or without targets.
bool is_linked_call(CallFrame& frame, const Command& command);
void execute_linked_call(CallFrame& frame, const Command& command);

// Returns the results, which have the given types, and sets `call` to the node that makes the call.
Values call_linked(CallFrame& frame, const std::string& name, const Values& arguments,
                   const std::vector<Type>& results, ExprPtr& call);

}  // namespace kpnc::matlab
