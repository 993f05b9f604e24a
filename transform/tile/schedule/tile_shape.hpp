// How long tiles are along each direction of a band, and how their loops nest.
#pragma once

#include <vector>

#include "transform/tile/planning.hpp"
#include "transform/tile/schedule/band.hpp"
#include "transform/tile/schedule/order.hpp"

namespace kpnc::tile {

struct Side {
  Direction direction;
  int64_t length;
  int64_t quantum;
  int64_t least_length = 1;  // How far the tile may be shortened where a pipeline needs more tiles.
};

// The sides of a tile, outermost first, chosen for the part `leader` to run in `order`. A counter that is
// already cut gets no side.
std::vector<Side> tile_shape(const Planning& planning, const Group& group, const Band& band, size_t leader,
                             const Order& order);

}  // namespace kpnc::tile
