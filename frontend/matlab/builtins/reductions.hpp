// What sums and products of matrices share with their forms for fi.
#pragma once

#include "frontend/matlab/builtins/builtins.hpp"

namespace kpnc::matlab {

// A lane is the elements that a reduction folds into one element of its result: a column, for sum(A).
struct Lanes {
  Scalar at(Subscripts point, const Subscripts& inner) const;

  Tensor source;
  // The dimension that is folded. Nothing if all are, or those in `several`.
  std::optional<size_t> dimension;
  Shape result;
  Shape over;
  std::vector<size_t> several;
};

// The lanes of the first argument. Argument `at`, if given, is a dimension, a list of them, or 'all'.
Lanes lanes_of(Call& call, size_t at);

// The two factors of a * b, with their shapes checked. Each is stored if the product would recompute it.
std::pair<Tensor, Tensor> matrix_factors(Call& call);

}  // namespace kpnc::matlab
