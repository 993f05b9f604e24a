// The graph of each portable function, with C's special cases. The result has the type of the arguments.
//
// Before its one rounding, each is well within half a unit in the last place. So the result is within one
// unit, and is exact whenever the true value is a float. A function that passes through zero is computed as
// x * (f(x) / x), with x in floating point and the smooth ratio in fixed point.
#pragma once

#include "transform/portable/float_format.hpp"

namespace kpnc::portable {

// exponential.cpp
ExprPtr exp(const Float& x);
ExprPtr exp2(const Float& x);
ExprPtr log(const Float& x);
ExprPtr log2(const Float& x);
ExprPtr log10(const Float& x);
ExprPtr pow(const Float& x, const Float& y);

// trigonometric.cpp
ExprPtr sin(const Float& x);
ExprPtr cos(const Float& x);
ExprPtr tan(const Float& x);

// polar.cpp
ExprPtr atan(const Float& x);
ExprPtr atan2(const Float& y, const Float& x);
ExprPtr hypot(const Float& x, const Float& y);

// hyperbolic.cpp
ExprPtr tanh(const Float& x);

}  // namespace kpnc::portable
