// Errors and notes that both lowerings give. Each refuse_ and check_ function throws UserError.
#pragma once

#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

// For a Form::Unsupported, or any node that the caller cannot lower.
[[noreturn]] void refuse_unsupported(const Node& node);
// Throws if the variable has a Declaration::refusal.
void check_usable(const Declaration& variable, const Location& use);
// Likewise, and also if a Program cannot hold the variable although a tree of regions can.
void check_static(const Declaration& variable, const Location& use);

inline constexpr const char* kUnrelatedPointers = "these pointers do not point to elements of one array";

// For a difference or comparison of pointers into two arrays.
[[noreturn]] void refuse_unrelated_pointers(const Node& node);
// For a cast such as (int *)doubles.
[[noreturn]] void refuse_pointer_cast(const Location& location, const std::string& way_out);
// For a memcpy or memmove between arrays of different types.
[[noreturn]] void refuse_mixed_copy(const Node& call);

// For a kernel that tests a pointer of the caller's, and takes it not to be null.
Note not_null_note(const Declaration& pointer, const Location& test);

}  // namespace kpnc::c_source
