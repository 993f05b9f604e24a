// Branches, and the state of the variables where they meet again.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

void execute_if(CallFrame& frame, const Command& command);

// Lowers both sides of a test. `assigned` are the variables that either side assigns, and must outlive the
// frame. Of those, only `names` have values afterwards.
void branch_and_join(CallFrame& frame, const Condition& condition, const Names& assigned, const Names& names,
                     const Target::Action& then, const Target::Action& otherwise);

}  // namespace kpnc::matlab
