// Finds the directions along which a group may be cut into tiles.
//
// Each row is one counter of each statement. That finds fewer bands than isl's scheduler does, but a tile of
// these is a box in the statement's own counters, which a register tile can fill and vectors can run along.
#pragma once

#include <optional>
#include <vector>

#include "transform/tile/schedule/group.hpp"

namespace kpnc::tile {

// No dependence runs backwards along any row, so the rows may be cut and nested in any order.
using Band = std::vector<Direction>;

// The parallel rows come first. The next one has no skew.
Band find_band(const Group& group);

// The parallel rows that give every part a free counter of its own.
Band find_common_parallel_directions(const Group& group);

// Throws InternalError unless the row has the properties that it claims.
void validate(const Group& group, const Direction& direction);

// Splits a lone part around one value of a counter, if only that value makes the counter carry a dependence.
std::optional<Group> split_at_pivot(const Group& group);

}  // namespace kpnc::tile
