// Finds the variables that a function may read before they have a value.
#pragma once

#include "frontend/matlab/syntax/syntax.hpp"

namespace kpnc::matlab {

// These are variables whose assignment a branch or a while loop may skip, and the variables of for loops that
// are read after the loop. Jumps must not have been replaced by flags yet.
Names possibly_unassigned(const Routine& routine);

}  // namespace kpnc::matlab
