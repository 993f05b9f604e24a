// MATLAB treats a complex array whose imaginary parts are all zero as real, which changes isreal, max and
// sort. Here such an array keeps its complex class, so these functions test for that case.
#pragma once

#include "frontend/matlab/values/arrays.hpp"

namespace kpnc::matlab {

bool is_proved_real(const Tensor& value);
// As isreal: a logical scalar. Where nothing is proved, the kernel tests the imaginary parts.
Tensor is_real(Target& target, const Tensor& value);
// If the array is real, the same with +0 for each imaginary part. A -0 would put angle, sqrt and log on the
// other side of their branch cut.
Tensor narrowed(Target& target, const Tensor& value);

// a > b in the order of max and sort: by value in a real array, and otherwise by magnitude and then angle.
// False if either is NaN.
Condition exceeds(const Scalar& a, const Scalar& b, const Condition& are_real);
// Op::Min or Op::Max in that order.
Scalar extreme(Op which, const Scalar& a, const Scalar& b, const Condition& are_real);

}  // namespace kpnc::matlab
