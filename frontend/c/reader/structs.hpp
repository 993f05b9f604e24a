// Reads struct types, members, and the tests of pointers to named structs.
#pragma once

#include "frontend/c/reader/syntax_walk.hpp"

namespace kpnc::c_source {

// c_type, with the Record of a struct.
CType full_type(SyntaxWalk& walk, CXType type);
// The struct type is added to the unit if it is new.
const Record* record_of(SyntaxWalk& walk, CXType type);

// The named struct that the expression is or points to, if any.
std::optional<NamedStruct> named_struct(SyntaxWalk& walk, CXCursor cursor);
// A member of a named struct becomes a Form::Variable, and any other a Form::Member.
void read_member(SyntaxWalk& walk, CXCursor cursor, Node& node);

// The kernel runs only if its pointers to named structs are not null, so tests of them are constant.
// This is read_nodes for the children of `whole`, with 1 for the S in `if (S)`, `!S` and `S && x`.
std::vector<NodePtr> read_parts(SyntaxWalk& walk, CXCursor whole, const std::vector<CXCursor>& parts);
// The outcome of `S == NULL` or `S != NULL`. Nothing for any other expression.
std::optional<bool> null_test_outcome(SyntaxWalk& walk, CXCursor cursor);

}  // namespace kpnc::c_source
