// Orders a group of firings: distribution, fusion, tiles, threads, and the order inside a tile.
#pragma once

#include "transform/tile/planning.hpp"

namespace kpnc::tile {

enum class Effort : uint8_t {
  Full,
  ParallelLoops,  // Threads take strips of a parallel loop, in which the order stays the program's.
};

TileNodes schedule(Planning& planning, const Group& group, Effort effort);

}  // namespace kpnc::tile
