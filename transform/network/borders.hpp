// Sends the border of an array through the node that computes its interior.
#pragma once

#include "model/network/prdg.hpp"

namespace kpnc {

// After `out = in` and a stencil over the interior, readers of `out` take its border straight from `in`, over
// a channel that must buffer the stencil's whole delay. This pass makes the stencil's node pass the border
// on. That node holds those tokens in its window anyway, and its readers then see a single stream, which one
// chain of taps can serve.
void route_borders(Prdg& graph);

}  // namespace kpnc
