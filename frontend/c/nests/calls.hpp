// Calls in a static kernel. Each returns a Number with no expression if the function has no result.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

// A helper becomes part of the expression if it is a formula, a Function of the kernel if it is
// self-contained, and otherwise statements in place of the call.
Number lower_call(NestWalk& walk, const Node& node);

// For a call whose result is not wanted.
void lower_call_statement(NestWalk& walk, const Node& node);

// For a function that has no body.
Number lower_library_call(NestWalk& walk, const Node& node);

}  // namespace kpnc::c_source
