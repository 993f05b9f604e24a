// What a for loop runs over, and whether a loop over a range is unrolled.
#pragma once

#include "frontend/matlab/lowering/loops/loop.hpp"

namespace kpnc::matlab {

void lower_for(OpenLoop& loop);

// Lowers the loop with a counter over the range. It is unrolled only if Decisions::unrolled has it.
void run_range(OpenLoop& loop, const Progression& range);

}  // namespace kpnc::matlab
