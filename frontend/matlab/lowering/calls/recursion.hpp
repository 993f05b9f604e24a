// Recursion is inlined, so it has to end whatever the data.
#pragma once

#include "frontend/matlab/lowering/session.hpp"

namespace kpnc::matlab {

// Refuses a call of a function that is on the call stack already, unless its arrays are smaller, or it has
// other constants, classes or sizes than each of those calls. So a function may call itself to fill in its
// defaults, or for each plane of a colour image.
void check_recursion(Session& session, const Routine& routine, const Values& arguments);

// The total size of the values and their members, if that is constant.
std::optional<int64_t> elements_in(const Values& values);
// The values, with each struct and cell array replaced by the arrays and handles in it.
Values leaves_in(const Values& values);

}  // namespace kpnc::matlab
