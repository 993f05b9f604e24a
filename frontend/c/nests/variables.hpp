// Declarations of a static kernel, and reads and writes of its variables and array elements.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

// Returns the storage's number. Unless `is_sized`, the first extent in the declaration is ignored.
size_t add_storage(NestWalk& walk, const Declaration& variable, bool is_sized = true);
// Gives a local variable its storage and its initial values.
void declare(NestWalk& walk, const Declaration& variable);

// Assigns a pointer variable.
void point(NestWalk& walk, const Declaration& variable, const AffinePointer& target);
// Likewise for the argument of a helper, whose rows may have another length in each call.
void point_anew(NestWalk& walk, const Declaration& variable, const AffinePointer& target);

// A tracked scalar is computed from counters and sizes, and is not read from memory.
Number load(NestWalk& walk, const Declaration& variable, const Location& location);
// For a Form::Deref.
Number load(NestWalk& walk, const Node& element);
Number load(NestWalk& walk, const Place& place, const Location& location);
// Adds the assignment to the pending statement.
void store(NestWalk& walk, const Place& place, const Number& number, const Location& location);

}  // namespace kpnc::c_source
