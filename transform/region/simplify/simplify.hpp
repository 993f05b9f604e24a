// Passes that make a tree plainer, for the analyses and for the C compiler. None changes a result or an
// error.
#pragma once

#include "model/region/region_tree.hpp"

namespace kpnc::region_plan {

// Turns a jump over the rest of a Block into an If, and puts a check's Fail into its first branch.
void straighten_jumps(RegionTree& tree);

// Replaces reads of a scalar that holds a short integer expression, such as `k = i + 1`, by that expression.
void substitute_indices(RegionTree& tree);

// Computes an integer that a loop changes by a constant in each iteration from the loop's counter instead.
void close_inductions(RegionTree& tree);

// Cuts a long loop that fills a histogram into independent parts, each with its own counts, which are then
// added up.
void split_counts(RegionTree& tree);

// Where the independent iterations of a For each run a `while` on their own scalars, runs a block of them
// together in vector lanes, which stop one by one.
void put_loops_in_lanes(RegionTree& tree);

// Gives an innermost loop a second version without its affine checks, which runs if one test ahead of the
// loop rules them out.
void hoist_checks(RegionTree& tree);

// Drops the tests that the bounds of loops and earlier tests decide.
void drop_decided_tests(RegionTree& tree);

// Drops writes that nothing reads, and the loops and tests that are then empty. No write to a dead array is
// left, so such an array need not be allocated.
void drop_dead_assignments(RegionTree& tree);

}  // namespace kpnc::region_plan
