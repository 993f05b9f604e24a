// Loops such as `for (k = 0; k < n * m; k++)`, which become a loop for each factor of their count.
#pragma once

#include "frontend/c/nests/loops/induction.hpp"

namespace kpnc::c_source {

// Returns false if the loop is not of that kind, and leaves it to the caller.
bool lower_product_loop(NestWalk& walk, const Node& loop, const Induction& induction);

}  // namespace kpnc::c_source
