// Passes that turn the work on a small window into straight code, which runs on vectors of windows.
#pragma once

#include "model/program/program.hpp"

namespace kpnc::tile {

// Makes one statement of a loop body whose own loops are short and have constant bounds.
void unroll_windows(Program& program, std::vector<Note>& explanation);

// Separates an integer minimum, maximum or sum over a rectangular window into two passes of one dimension
// each.
void separate_windows(Program& program, std::vector<Note>& explanation);

}  // namespace kpnc::tile
