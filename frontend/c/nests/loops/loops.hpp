// Loops of a static kernel.
//
// A loop is first tried as a counted one: induction.hpp finds its counter, bounds.hpp the counter's last
// value, and the body is then lowered once for all iterations. If that throws NotStatic, the next attempt
// unrolls it.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

// For a Form::Loop or Form::DoLoop. Afterwards the tracked variables have their values from the loop's end.
void lower_loop(NestWalk& walk, const Node& loop);

}  // namespace kpnc::c_source
