// Copy propagation for arrays, after Vanbroekhoven, and the like for constants.
#pragma once

#include "model/network/prdg.hpp"

namespace kpnc {

// Connects the readers of each copy to where the value came from. A copy that feeds itself, such as a shifted
// delay line, is removed only if isl finds the exact closure of its chain. A copy stays if removing it would
// more than double its edges.
void propagate_copies(Prdg& graph);

// Where a value is cheap and depends only on constants and counters, its readers compute it themselves, so
// that it needs no channel.
void rematerialise_constants(Prdg& graph);

}  // namespace kpnc
