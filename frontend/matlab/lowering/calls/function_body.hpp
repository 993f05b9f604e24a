// The three steps of lowering a function in a frame of its own: its arguments, its body, and its results.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// Makes variables of the arguments, and calls `assign_array` for each array in them.
void take_arguments(CallFrame& frame, const Values& arguments, const Scope::AssignArray& assign_array);
// The parameters that have values must be in the scope. The counts are nargin and nargout.
void run_body(CallFrame& frame, size_t argument_count, size_t result_count);
// After run_body. Results count from 0.
Tensor result_of(CallFrame& frame, size_t number);

}  // namespace kpnc::matlab
