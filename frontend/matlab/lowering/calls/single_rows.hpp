// sum(x) and its relatives work down the columns, unless x has one row. If the number of rows is symbolic,
// both cases are emitted, each under its condition.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// Nothing unless the call is such a reduction, of a matrix that may have one row.
std::optional<Values> reduce_either_way(CallFrame& frame, const std::string& name, const Values& arguments,
                                        size_t count);

}  // namespace kpnc::matlab
