// Passes that work out, when compiling, whatever does not depend on the data. None changes a result.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// Propagates constants, runs the loops that need no data, and turns the arrays that they fill into tables.
// What only the first call does becomes the initial value of the state.
void specialise(Draft& draft);

// Drops the branches that value ranges, or a run over all counters, show never to be taken. Sets the ranges.
void drop_decided_branches(Draft& draft);

// Both, and what is then dead.
void simplify(Draft& draft);

}  // namespace kpnc::machine_plan
