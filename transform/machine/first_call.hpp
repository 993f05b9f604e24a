// Finds the code that sets up a kernel's state.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// The tests of the form `if (!is_set) { is_set = true; ... }` on a lasting flag, which come before every
// other use of what they write. Their bodies may as well run before the first call.
std::set<const Region*> first_call_branches(const Draft& draft, const Regions& body);

}  // namespace kpnc::machine_plan
