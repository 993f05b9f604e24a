// The statements that stop a run: error(...), assert(...) and print_usage.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// Returns false for any other expression. The values that a message formats are not computed.
bool execute_error_call(CallFrame& frame, const Node& call);

}  // namespace kpnc::matlab
