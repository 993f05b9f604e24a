// MATLAB's arithmetic on one element of a fi array. model/fixed computes it; this chooses the types.
#pragma once

#include "frontend/matlab/values/scalar.hpp"
#include "model/fixed/fixed_number.hpp"

namespace kpnc::matlab {

// The number that a real fi, integer or logical stands for.
fixed::FixedNumber exact_value(const Scalar& x);
// A fi of this class, from a number that its type holds exactly.
Scalar as_fi(const fixed::FixedNumber& number, const FiClass& kind);
// Rounds, and saturates or wraps, by the class's fimath.
Scalar quantised(const fixed::FixedNumber& number, const FiClass& kind);
// As quantised, from a value of any class.
Scalar to_fi(const Scalar& x, const FiClass& kind);
// As double(x) and int16(x), for a fi.
Scalar from_fi(const Scalar& x, const Type& type);
// A subscript, a size or a count: the same number in a built-in class.
Scalar without_fi(const Scalar& x);

// Exact, between real numbers of which at least one is a fi.
Condition compare_with_fi(Op comparison, const Scalar& a, const Scalar& b);

// In the rest, all operands are fi. `op` is Op::Add or Op::Sub.
Scalar fi_sum(Op op, const Scalar& a, const Scalar& b);
Scalar fi_product(const Scalar& a, const Scalar& b);
// The divisor is real.
Scalar fi_quotient(const Scalar& a, const Scalar& b, const FiClass& kind);
// The class of a sum of this many terms, and one step of that sum.
FiClass total_class(const FiClass& term, int64_t terms);
Scalar accumulated(const Scalar& total, const Scalar& term);

// Applies `compute` to the real part, and to the imaginary part if there is one.
Scalar by_parts(const Scalar& x, const std::function<Scalar(const Scalar&)>& compute);

}  // namespace kpnc::matlab
