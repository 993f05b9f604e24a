// Loops of a static kernel.
//
// A loop is first tried as a counted one: induction.hpp finds its counter, bounds.hpp the counter's last
// value, and the body is lowered once. If that throws NotStatic, the next attempt unrolls the loop.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

// For a Form::Loop or Form::DoLoop. Afterwards the tracked variables have their values from the loop's end.
void lower_loop(NestWalk& walk, const Node& loop);

}  // namespace kpnc::c_source
