// The operations that MATLAB's syntax applies to arrays: ranges, brackets, subscripts and implicit expansion.
#pragma once

#include "frontend/matlab/targets/target.hpp"

namespace kpnc::matlab {

// An operation that depends on the class met a value whose class depends on the path taken.
class UncertainClass : public UserError {
 public:
  explicit UncertainClass(const Location& location);
};

using Formula = std::function<Scalar(const std::vector<Scalar>&, const RunTimeCheck&)>;

// What `compute` gives for the elements of the operands, after implicit expansion.
Tensor elementwise(Target& target, Values operands, const Formula& compute);

Tensor range(Target& target, const Tensor& first, const Tensor& step, const Tensor& last);
// `span` is last - first, for a range whose length is static although its ends are not, as p:p + 3.
Tensor range(const Progression& progression, const std::optional<Index>& span = std::nullopt);
Tensor concatenated(Target& target, size_t dimension, Values parts);
// True if it has elements and none is zero, as `if` tests it.
Condition truth_of(Target& target, const Tensor& value);
// The positions of the elements that are not zero, as a column.
Tensor nonzero_positions(Target& target, const Tensor& value);

// A subscript, or nothing for ':'.
using Selector = std::optional<Tensor>;

// What one subscript selects.
struct Axis {
  Index count;
  std::function<Index(const Index&)> pick;  // The k-th subscript.
  std::optional<Index> highest;             // The largest subscript, if known. 0 if there are none.
  Effort effort;
  Tensor indices;
  bool is_inside = false;  // The subscripts are known to be in bounds.
};

// The extents that this many subscripts range over. The last takes in all remaining dimensions, so with two
// subscripts a 2x3x4 array is 2x12.
Shape folded(const Shape& shape, size_t subscripts);
Subscripts unfolded(const Shape& shape, Subscripts subscripts);
Axis resolve(Target& target, const Selector& selector, const Index& extent);
void check_bounds(Target& target, const std::vector<Axis>& axes, const Shape& shape, const std::string& name,
                  const char* verb);
// `name` is for messages.
Tensor subscripted(Target& target, const Tensor& source, const std::vector<Selector>& selectors,
                   const std::string& name);

// Folds the dimensions of `over` into accumulators, for each point of `result`.
struct Reduction {
  using Accumulators = std::vector<Scalar>;

  std::string name;
  Shape result;
  Shape over;
  Effort effort;  // The effort of one step.
  std::function<Accumulators(const Subscripts& point)> start;
  std::function<Accumulators(const Accumulators&, const Subscripts& point, const Subscripts& inner)> step;
  // `start` is the first element, as for max, so the first step can be skipped.
  bool start_takes_first = false;
  bool is_sum = false;  // An unrolled sum leaves out the addition to 0, but must still never give -0.
};

Values reduce(Target& target, const Reduction& reduction);

}  // namespace kpnc::matlab
