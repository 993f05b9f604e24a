// Runs a chain of stencils in strips, so that its temporaries stay in the cache.
#pragma once

#include <functional>

#include "transform/tile/schedule/chains.hpp"

namespace kpnc::tile {

// Threads take strips of lines. In an image every stage then advances a line at a time, and keeps its last
// few in a ring. In a signal each stage does its whole strip. `schedule` orders one stage's share.
Strips in_sliding_strips(Planning& planning, const Group& group, const Chain& chain,
                         const std::function<TileNodes(const Group&)>& schedule);

}  // namespace kpnc::tile
