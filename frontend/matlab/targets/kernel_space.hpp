// What ProgramTarget and RegionTarget share, since each holds a whole kernel: its symbolic sizes, its
// arguments and results, and the loops around the code being lowered.
#pragma once

#include "frontend/matlab/targets/target.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::matlab {

class KernelSpace : public Space {
 public:
  virtual Kernel& kernel() = 0;
  // The open loops, from the outermost. The coordinate of a loop that counts down is its counter negated.
  virtual const std::vector<LoopHeader>& loops() const = 0;
  size_t depth() const { return loops().size(); }

  virtual Storage allocate_input(const std::string& name, const Layout& layout) = 0;
  // Gives the binding the arrays of an argument from allocate_input.
  virtual void bind_input(Binding& binding, const Storage& storage) = 0;
  // Gives the binding arrays that hold the value at the end. It uses those of `home` if they fit, or copies.
  virtual void bind_output(Binding& binding, const Tensor& value, const std::optional<Storage>& home) = 0;

 protected:
  // The same extents, if they are affine in the sizes alone.
  static std::optional<Shape> fixed_shape(const Shape& shape);
  // The dimensions of an Array with a shape from fixed_shape. A scalar has none.
  std::vector<Dimension> dimensions_of(const Shape& shape);
  // Rules out the sizes at which a static condition fails in one of the iterations.
  void exclude_sizes(const isl::set& iterations, const Condition& condition, const Complaint& complaint,
                     const Location& location);
  // Whether the element that one iteration reads may be written by another iteration of the innermost `loops`
  // loops. A dimension in which either subscript is not static is assumed to match.
  bool meets_other_iteration(const Subscripts& read, const std::optional<isl::set>& only_where,
                             const Subscripts& written, size_t loops) const;
};

}  // namespace kpnc::matlab
