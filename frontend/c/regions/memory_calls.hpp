// malloc, calloc, free, memset, memcpy and memmove within a tree of regions.
#pragma once

#include "frontend/c/regions/region_walk.hpp"

namespace kpnc::c_source {

// The pointer is never null: too large a request ends the kernel with a message.
Pointer allocate(RegionWalk& walk, const Node& call);
// For free.
void release(RegionWalk& walk, const Node& call);
// Becomes a loop over whole elements. Returns the destination, as C does.
Pointer lower_fill_or_copy(RegionWalk& walk, const Node& call);

}  // namespace kpnc::c_source
