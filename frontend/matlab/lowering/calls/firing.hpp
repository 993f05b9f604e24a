// A call as one firing of a process network. The callee becomes a Function, whose loops and subscripts may
// depend on data, and the Program sees only its arguments and results. There is one Function for each
// combination of the arguments' classes, shapes and constants.
#pragma once

#include "frontend/matlab/lowering/session.hpp"

namespace kpnc::matlab {

// Throws NotStatic unless the arguments and results have fixed sizes.
Values fire(Session& session, const Callee& callee, const Values& arguments, size_t result_count);

}  // namespace kpnc::matlab
