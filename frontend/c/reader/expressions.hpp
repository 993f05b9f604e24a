// Reads expressions.
#pragma once

#include "frontend/c/reader/syntax_walk.hpp"

namespace kpnc::c_source {

void read_expression(SyntaxWalk& walk, CXCursor cursor, Node& node);

// Lets Clang evaluate the expression. Failing that, it is a Form::SizeOfArray or unsupported.
void read_constant(CXCursor cursor, Node& node);

}  // namespace kpnc::c_source
