// The innermost nodes of a tile plan, which hold the firings themselves.
#pragma once

#include "transform/tile/planning.hpp"
#include "transform/tile/schedule/order.hpp"

namespace kpnc::tile {

// The program's own order, which is right for any part of any tile.
TileNodes in_original_order(Planning& planning, const Group& group);

// For a group of one part.
TileNodes in_order(Planning& planning, const Group& alone, const Order& order);

// The multiple that strips of this counter should be, so that the order's vectors and blocks are full.
int64_t quantum_for(const Planning& planning, const Part& part, const Order& order,
                    std::optional<size_t> counter);

}  // namespace kpnc::tile
