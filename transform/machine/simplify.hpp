// Passes that evaluate at compile time whatever does not depend on the data. None changes a result.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// Propagates constants, runs the loops that need no data, and turns the arrays that they fill into tables.
// What only the first call does becomes the initial value of the state.
void specialise(Draft& draft);

// Removes the branches that range analysis, or a run without data, shows are never taken. Sets Draft::ranges.
void drop_decided_branches(Draft& draft);

// Runs both, and removes dead code.
void simplify(Draft& draft);

}  // namespace kpnc::machine_plan
