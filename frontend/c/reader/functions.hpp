// Reads functions and calls.
#pragma once

#include "frontend/c/reader/syntax_walk.hpp"

namespace kpnc::c_source {

// Adds the function to the unit, with the functions and variables that it uses. The first call is for the
// kernel. A helper is read once for each choice of named structs, and has no arguments for those.
const Routine* read_routine(SyntaxWalk& walk, CXCursor definition, const StructArguments& structs = {});

void read_call(SyntaxWalk& walk, CXCursor cursor, Node& node);

}  // namespace kpnc::c_source
