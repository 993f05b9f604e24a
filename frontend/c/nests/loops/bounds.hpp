// Where a counted loop ends: at the first iteration whose condition fails, or that breaks.
#pragma once

#include "frontend/c/nests/loops/induction.hpp"

namespace kpnc::c_source {

// The C variable is `base` plus the Program's counter, which starts at `first`. The base is 0 unless the
// start is not affine, as in `for (k = i * m; ...)`.
struct LoopStart {
  Polynomial base;
  isl::pw_aff first;
};

// The value that the Program's counter must not pass. Sets Induction::counter_wraps, and rules out the sizes
// at which the loop never ends.
isl::pw_aff find_bound(NestWalk& walk, const Node& loop, Induction& induction, const LoopStart& start);

// start_iteration, for the iteration in which the Program's counter is `at`. Returns how many came before.
Polynomial enter_iteration(NestWalk& walk, const Node& loop, const Induction& induction,
                           const LoopStart& start, const isl::pw_aff& at);

}  // namespace kpnc::c_source
