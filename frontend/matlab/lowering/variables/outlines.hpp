// How a struct or a cell array is spread over variables. After s.a = 1; s.b = x; there are three: `s.a`,
// `s.b`, and `s` itself, which holds only the "outline": the kind, the size and the order of the fields.
//
// Where the outline depends on the path taken, hidden logical variables tell at run time:
//   - An optional struct, which is [] on some paths, has the flag set_flag_of(name).
//   - A member that some paths lack has presence_flag(name), but only once the code asks for it.
#pragma once

#include "frontend/matlab/lowering/variables/local.hpp"
#include "frontend/matlab/syntax/presence_flags.hpp"

namespace kpnc::matlab {

std::string set_flag_of(const std::string& name);

// The variable that is item `position` of a cell array or an array of structs: "c{2}" or "s(2)".
std::string item_name(const Tensor& outline, const std::string& whole, int64_t position);

// Whether both are containers of one kind and size, whatever their fields, or the same function handle.
bool have_one_outline(const Tensor& a, const Tensor& b);
// The outline of a struct that is `one` on some paths and `other` on the rest.
Local joined_outline(Local one, const Local& other);

// The names, and all the variables that an assignment to them changes: their members, the structs around
// them, and the flags of both.
Names affected_names(const Names& names, const Locals& locals);

}  // namespace kpnc::matlab
