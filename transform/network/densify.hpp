// Trades a few needless tokens for simple control.
#pragma once

#include "model/network/prdg.hpp"

namespace kpnc {

// Where an edge is read in an intricate pattern, as under several tests on remainders, it is read over the
// hull of that pattern instead, and the reader drops the tokens that it does not want. Edges on cycles stay
// as they are.
void densify_intricate_edges(Prdg& graph);

}  // namespace kpnc
