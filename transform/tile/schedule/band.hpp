// Finds the directions along which a group may be cut into tiles.
//
// Each direction uses one counter of each statement. That finds fewer bands than isl's scheduler does, but a
// tile is then a box in the statement's own counters, which a register tile can fill and vectors can run
// along.
#pragma once

#include <optional>
#include <vector>

#include "transform/tile/schedule/group.hpp"

namespace kpnc::tile {

// No dependence runs backwards along any of the directions, so they may be cut and nested in any order.
using Band = std::vector<Direction>;

// The parallel directions come first. The first one after them has no skew.
Band find_band(const Group& group);

// The parallel directions in which every part uses a free counter of its own.
Band find_common_parallel_directions(const Group& group);

// Throws InternalError if a dependence runs backwards along the direction, or moves along one that is marked
// parallel.
void validate(const Group& group, const Direction& direction);

// For a group of one part: splits it into the firings below, at and above one value of a counter, if only
// that value makes the counter carry a dependence. The row i == k of Floyd-Warshall is an example.
std::optional<Group> split_at_pivot(const Group& group);

}  // namespace kpnc::tile
