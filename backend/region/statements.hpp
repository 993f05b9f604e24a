// Regions as C statements.
#pragma once

#include "backend/region/frame.hpp"

namespace kpnc::pthread {

// Prints into the frame's body. If the frame can then fail, the caller must end it with the label `done`.
void print_regions(Frame& frame, const Regions& regions);

// A For with private memories.
void print_parallel_loop(Frame& caller, const Region& loop);

// Prints a call of the Nest's tiles. Returns the C condition under which they did not run, or nothing if they
// always do.
std::optional<std::string> print_nest(Frame& caller, const Region& region);

}  // namespace kpnc::pthread
