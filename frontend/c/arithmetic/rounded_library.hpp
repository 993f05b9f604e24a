// The functions of <math.h> as gcc works them out for constant arguments.
#pragma once

#include "model/scalar/expr.hpp"

namespace kpnc::c_source {

// The float nearest to the true result, for constants of one type. Null where the C library's result stands:
// if the function is exact anyway, or the result is not a normal number.
ExprPtr correctly_rounded(Op op, const std::vector<ExprPtr>& arguments);

}  // namespace kpnc::c_source
