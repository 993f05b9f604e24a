// The built-in functions that need the calling frame, because they look into it or call other functions:
// nargin, nargout and their checks, exist, feval, str2func, arrayfun and its relatives, the sizes in an
// `arguments` block, and the coder.* and hdl.* packages.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// Nothing for any other name.
std::optional<Values> call_special(CallFrame& frame, const std::string& name, const Values& arguments,
                                   size_t count);

}  // namespace kpnc::matlab
