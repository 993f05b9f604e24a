// Runs a chain of stencils in strips, so that its temporaries stay in the cache.
#pragma once

#include <functional>

#include "transform/tile/schedule/chains.hpp"

namespace kpnc::tile {

// Threads take strips of lines. In an image, every stage advances one line at a time, and keeps its last few
// lines in a ring buffer. In a signal, each stage does the whole strip before the next starts. `schedule`
// orders the firings of one stage.
Strips in_sliding_strips(Planning& planning, const Group& group, const Chain& chain,
                         const std::function<TileNodes(const Group&)>& schedule);

}  // namespace kpnc::tile
