// Reads statements.
#pragma once

#include "frontend/c/reader/syntax_walk.hpp"

namespace kpnc::c_source {

void read_statement(SyntaxWalk& walk, CXCursor cursor, Node& node);

// GNU's ({ ...; value; }) becomes a Form::Comma.
void read_statement_expression(SyntaxWalk& walk, CXCursor cursor, Node& node);

}  // namespace kpnc::c_source
