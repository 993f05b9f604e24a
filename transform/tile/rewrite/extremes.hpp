// The largest or smallest of many floating-point numbers.
#pragma once

#include "model/program/program.hpp"

namespace kpnc::tile {

// Finds the extreme of each line first, which threads can share. Lines are joined in their order, so the same
// one of two zeros wins.
void split_extremes(Program& program);

}  // namespace kpnc::tile
