// Finds the values that are never negative, so that their roots, logarithms and powers need no check for a
// complex result, and likewise those that are never NaN.
#pragma once

#include "model/program/program.hpp"

namespace kpnc::matlab {

// True only if it is so for all values of its variables. NaN does not count as negative.
bool is_never_negative(const ExprPtr& value);
bool is_never_minus_zero(const ExprPtr& value);
// Whether it is computed from integers and finite constants alone, and divides by nothing but a constant.
bool is_made_of_integers(const ExprPtr& value);

// These replace each test "x < 0" or "x ~= x" by false, where the ranges of all values assigned to the
// variables in x show that it cannot hold.
void decide_signs(Function& function);
void decide_signs(Program& program);

}  // namespace kpnc::matlab
