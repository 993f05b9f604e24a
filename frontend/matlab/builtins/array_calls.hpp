// Long sorts and FFTs, which a tree of regions leaves to routines of the runtime. These work on one line of
// an array at a time: a column, a row, or a vector along another dimension.
#pragma once

#include "frontend/matlab/builtins/builtins.hpp"

namespace kpnc::matlab {

// Up to this length a sort is a network of comparisons, and a transform a product with its matrix.
constexpr int64_t kLongestStaticLine = 32;

// Whether a line of this length goes to a routine. In a Program it throws NotStatic instead, so that the
// kernel becomes a tree of regions, unless the command wants a network.
bool takes_routine(Call& call, const std::string& function, const Index& length);

// The sorted values, and their original positions if the call has a second result.
Values sorted_by_routine(Call& call, const Tensor& given, size_t dimension, bool descends,
                         const Condition& are_real);

}  // namespace kpnc::matlab
