// Chooses among the forms of a built-in function: the one in C++ (builtins/), the one in MATLAB (library/),
// and the variants of either for fi, structs and cell arrays.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

Values call_built_in(CallFrame& frame, const std::string& name, const Values& arguments, size_t count);
// For a call with a struct or a cell array among its arguments.
Values call_on_containers(CallFrame& frame, const std::string& name, Values arguments, size_t count);

// Refuses a name that means nothing to kpnc, with the likeliest way out.
[[noreturn]] void refuse_call(const CallFrame& frame, const std::string& name);

}  // namespace kpnc::matlab
