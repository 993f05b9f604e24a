// What conversions, arithmetic and comparisons of Scalars share: finding an exact integer or ratio for a
// number, so that no floating point is needed, and affine values stay affine.
#pragma once

#include "frontend/matlab/values/scalar.hpp"

namespace kpnc::matlab {

// Converts as MATLAB does: to an integer type it rounds and saturates.
ExprPtr cast_expr(const ExprPtr& expr, const Type& type);

// Whether the number is whole, and in the range of the integer type.
bool fits_integer(double number, const Type& type);
// An integer or logical expression of the same value, or null.
ExprPtr as_integer(const Scalar& x);
// The same value in an integer type, if it surely fits; or null.
ExprPtr exactly_in(const Scalar& x, const Type& type);

// Whether the denominator is a power of two, so that a double holds the ratio exactly.
bool is_exact_in_binary(const Ratio& ratio);
// `how` is Op::Floor, Op::Ceil, Op::Round or Op::Trunc.
Index round_ratio(Op how, const Ratio& ratio);
// Saturates to the range of the integer type.
Index clamped(const Index& index, const Type& type);

}  // namespace kpnc::matlab
