// The basic blocks of a function's body.
#pragma once

#include <vector>

#include "model/scalar/function.hpp"

namespace kpnc {

// The same function, with each run of assignments merged into one step, along with the expressions of the
// Store or If that follows the run. Variables that only carried a value within a run are removed.
Function with_merged_blocks(Function function);

// Every step, outer ones first.
std::vector<Step*> steps_of(std::vector<Step>& body);

}  // namespace kpnc
