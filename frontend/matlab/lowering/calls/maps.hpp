// arrayfun, cellfun and structfun.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// arrayfun of numbers becomes a loop. Every other form is unrolled, and needs constant sizes.
Values map_function(CallFrame& frame, const std::string& name, const Values& arguments, size_t count);

}  // namespace kpnc::matlab
