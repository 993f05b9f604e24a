// Builds the kernel Function that replaces one function of the C library.
#pragma once

#include "model/scalar/function.hpp"

namespace kpnc::portable {

bool has_math_function(Op op);

// Such as portable_sin_f32: one Assign, whose graph has only integer operations between the arguments' bits
// and the result's.
Function math_function(Op op, const Type& type);

}  // namespace kpnc::portable
