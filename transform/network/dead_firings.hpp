// Removes firings whose values nothing needs.
#pragma once

#include "model/network/prdg.hpp"

namespace kpnc {

// A node keeps dead firings if removing them would break its domain into more pieces. With `keeps_hull` it
// keeps all those inside the convex hull of the live ones, so that hardware gets plain loop bounds.
void remove_dead_firings(Prdg& graph, bool keeps_hull);

}  // namespace kpnc
