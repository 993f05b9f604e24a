// The lowering stores every assignment, even to a tracked integer that nothing reads. This removes those.
#pragma once

#include "model/program/program.hpp"

namespace kpnc::c_source {

// Removes the writes to arrays that no result depends on, and the arrays that are then unused, and numbers
// the statements afresh.
void remove_dead_stores(Program& program);

}  // namespace kpnc::c_source
