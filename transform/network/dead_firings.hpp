// Removes firings whose values nothing needs.
#pragma once

#include "model/network/prdg.hpp"

namespace kpnc {

// A node keeps those dead firings whose removal would break its loops into more pieces.
// With `keeps_hull` it keeps all within the hull of the live ones, so that a controller has plain bounds.
void remove_dead_firings(Prdg& graph, bool keeps_hull);

}  // namespace kpnc
