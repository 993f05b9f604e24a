// A while loop becomes a loop over a range if it only counts, or if running it on constants gives its number
// of iterations. Otherwise it stays a loop on data, or is unrolled where the target has no such loops.
#pragma once

#include "frontend/matlab/lowering/loops/loop.hpp"

namespace kpnc::matlab {

void lower_while(OpenLoop& loop);

}  // namespace kpnc::matlab
