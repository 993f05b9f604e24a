// Passes that make a tree plainer, for the analyses and for the C compiler. None changes a result or an
// error.
#pragma once

#include "model/region/region_tree.hpp"

namespace kpnc::region_plan {

// Turns a jump over the rest of a Block into an If, and puts a check's Fail into its first branch.
void straighten_jumps(RegionTree& tree);

// Reads of a scalar that holds a short function of counters and other integers become that function.
void substitute_indices(RegionTree& tree);

// Gives an integer that a loop moves by a constant in each iteration its value as a function of the counter.
void close_inductions(RegionTree& tree);

// Cuts a long loop that only counts, as for a histogram, into parts that are independent, and adds up theirs.
void split_counts(RegionTree& tree);

// Where independent iterations each loop on their own scalars, a block of them loops together, in lanes that
// stop one by one.
void put_loops_in_lanes(RegionTree& tree);

// Gives an innermost loop a twin without its affine checks, which runs if one test ahead rules them out.
void hoist_checks(RegionTree& tree);

// Drops the tests that the bounds of loops and earlier tests decide.
void drop_decided_tests(RegionTree& tree);

// Drops writes that nothing reads, and the loops and tests that are then empty. No write to a dead array is
// left, so such an array needs no room.
void drop_dead_assignments(RegionTree& tree);

}  // namespace kpnc::region_plan
