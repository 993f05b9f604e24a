// Finds calls that change state, and so must run exactly as often as the source says. A function keeps state
// if it has persistent variables, assigns globals, is C without %pure, or calls such a function.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// The first such function that the expression may call, or the variable that holds a handle to it.
std::optional<std::string> calls_with_state(CallFrame& frame, const Node& node);

}  // namespace kpnc::matlab
