// Reads variables, with their types and initialisers.
#pragma once

#include "frontend/c/reader/syntax_walk.hpp"

namespace kpnc::c_source {

// The variable or argument that the cursor declares. It is added to the unit if it is new.
const Declaration* declaration_of(SyntaxWalk& walk, CXCursor cursor);

// From `made.type` and the cursor's declarator: the extents, is_pointer, is_const, and any refusal.
void read_type(SyntaxWalk& walk, CXCursor cursor, Declaration& made);

// (struct point){1, 2} becomes a variable that is declared on the spot.
void read_compound_literal(SyntaxWalk& walk, CXCursor cursor, Node& node);

}  // namespace kpnc::c_source
