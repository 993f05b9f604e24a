// Finds the code that sets up a kernel's state.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// Finds the branches `if (!is_set) { is_set = true; ... }` on a persistent flag, as MATLAB's `if
// isempty(state)` becomes. A branch counts only if it comes before every other use of what it writes, so that
// its body can run at compile time.
std::set<const Region*> first_call_branches(const Draft& draft, const Regions& body);

}  // namespace kpnc::machine_plan
