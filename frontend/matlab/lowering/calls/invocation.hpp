// Calls a function that is written in MATLAB, by inlining it or as one firing (firing.hpp).
//
// Only a Program has the choice. There a user's function of scalar data is fired, and any other is inlined.
// If the first choice is not static, it is undone and the other one is tried.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

Values invoke(CallFrame& frame, const Callee& callee, const Values& arguments, size_t result_count);

}  // namespace kpnc::matlab
