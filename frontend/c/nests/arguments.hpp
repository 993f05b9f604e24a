// The arguments, symbolic sizes and results of a Program.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

// Before the walk: gives each variable from outside the kernel its storage and its first value.
Boundary::Bindings bind_kernel_arguments(NestWalk& walk);

// After the walk: makes results of the arrays that are written, and sets the extents that were left open.
void finish_kernel_arguments(const NestWalk& walk, Program& program);

}  // namespace kpnc::c_source
