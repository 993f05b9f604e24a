// What coder.unroll asks of the loops in a file.
#pragma once

#include "frontend/matlab/syntax/syntax.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::matlab {

// A hint for each for loop that has coder.unroll on the line before it, or around its range.
std::vector<LoopHint> loop_hints_in(const Unit& unit);

}  // namespace kpnc::matlab
