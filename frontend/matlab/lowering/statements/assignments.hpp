// Assignment statements: a = v, a(i) = v, a(i) = [], [a, b] = f(x), and "clear a".
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

void execute_assignment(CallFrame& frame, const Command& command);

// Gives one target a value that has been evaluated.
void assign(CallFrame& frame, const Node& target, const Tensor& value);

}  // namespace kpnc::matlab
