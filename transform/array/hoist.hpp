// Loop-invariant code motion for systolic arrays: moves work such as alpha * a(i, k) out of a matrix product.
#pragma once

#include "model/network/prdg.hpp"

namespace kpnc::array_plan {

// A costly function of scalars and of one array element that many iterations read gets a node of its own,
// which computes it once for each element.
void hoist_factors(Prdg& graph);

}  // namespace kpnc::array_plan
