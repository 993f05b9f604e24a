// Passes that bring the bulk of a statement's firings into a box with plain subscripts. None changes the
// order.
#pragma once

#include "model/program/program.hpp"

namespace kpnc::tile {

// A border is narrower than this many iterations, and the loop that it borders is at least this long.
constexpr int64_t kWidestBorder = 16;

// A change of variables. `old_counters` maps the new counters to the old.
void change_counters(Statement& statement, const isl::multi_aff& old_counters);

// The statement on a subset of its firings, without the tests that are then decided or the reads that no
// longer occur.
Statement restricted(const Statement& statement, const isl::set& firings);

// Replaces a loop of one iteration, as over the planes of a grey image, by its body.
void drop_single_loops(Program& program);

// Rewrites a loop over a window, such as u = i-1 .. i+1, to count the offset -1 .. 1, so that its bounds are
// constant.
void straighten_windows(Program& program);

// Gives the firings near an edge, where subscripts are clamped or tests go the other way, a statement of
// their own.
void split_borders(Program& program);

// Inserts `added` right after the statement that has the same position, and renumbers the later statements of
// that loop.
void insert_after(Program& program, Statement added);

}  // namespace kpnc::tile
