// Passes that bring the bulk of a statement's firings into a box with plain subscripts. None changes the
// order.
#pragma once

#include "model/program/program.hpp"

namespace kpnc::tile {

// A border is narrower than this, and a loop that it borders is not.
constexpr int64_t kWidestBorder = 16;

// `old_counters` gives them in terms of the new.
void change_counters(Statement& statement, const isl::multi_aff& old_counters);

// Some firings, without the tests and reads that these decide.
Statement restricted(const Statement& statement, const isl::set& firings);

// Puts the body of a loop with one iteration, as over the planes of a grey image, in the loop's place.
void drop_single_loops(Program& program);

// Counts a loop over a window, such as u = i-1 .. i+1, from the counter that it follows.
void straighten_windows(Program& program);

// Gives the firings near an edge, where subscripts are clamped or tests go the other way, a statement of
// their own.
void split_borders(Program& program);

// Puts `added` after the statement that has its position, and moves the later children of that loop along.
void insert_after(Program& program, Statement added);

}  // namespace kpnc::tile
