// The largest or smallest of many floating-point numbers.
#pragma once

#include "model/program/program.hpp"

namespace kpnc::tile {

// Splits `s = max(s, x(i, j))` in two: one extreme for each iteration ("line") of the outer loop, which
// threads can share, and then the extreme of those. Lines are combined in their order, so a tie between +0
// and -0 ends as before.
void split_extremes(Program& program);

}  // namespace kpnc::tile
