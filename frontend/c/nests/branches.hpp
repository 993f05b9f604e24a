// Two-way choices. A test on counters splits the iterations, and a test on data guards the statements.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

// Runs `then` for the active iterations that are in `holds`, and `otherwise` for the rest.
void branch(NestWalk& walk, const isl::set& holds, const Action& then, const Action& otherwise);

// For a C condition of either kind. Its side effects happen before both branches.
void branch(NestWalk& walk, const Node& test, const Action& then, const Action& otherwise);

}  // namespace kpnc::c_source
