// Reads a _BitInt of 65 to 128 bits, which is longer than any type of the model.
//
// A variable becomes two, a lower and an upper part. An expression becomes a Form::Library call on the
// numbers of up to 64 bits that occur in it, with a graph that model/fixed builds.
#pragma once

#include "frontend/c/reader/syntax_walk.hpp"

namespace kpnc::c_source {

// Returns false, and does nothing, unless the cursor declares, assigns, compares or converts such a number.
bool read_long_use(SyntaxWalk& walk, CXCursor cursor, Node& node);

// For a kernel in a #pragma scop, since the C around it has no names for the parts.
void refuse_long_variables(SyntaxWalk& walk);

}  // namespace kpnc::c_source
