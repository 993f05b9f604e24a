// memset, memcpy, memmove, malloc and calloc in a static kernel.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

// Becomes loops over whole elements.
void lower_fill_or_copy(NestWalk& walk, const Node& node);

// Gives `variable` a local array that is as large as its accesses need, whatever the call asks for.
AffinePointer allocate(NestWalk& walk, const Declaration& variable, const Node& call);

}  // namespace kpnc::c_source
