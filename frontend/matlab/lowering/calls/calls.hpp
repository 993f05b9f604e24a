// Calls a function by its name. The first of these that has the name is taken: the user's MATLAB functions,
// the declared C functions, special_calls.hpp, and built_in_calls.hpp.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// `count` is the number of results wanted.
Values call_function(CallFrame& frame, const std::string& name, const Values& arguments, size_t count);

}  // namespace kpnc::matlab
