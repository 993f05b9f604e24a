// Operations on each element, with implicit expansion.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/values/arrays.hpp"

namespace kpnc::matlab {
namespace {

// Up to this size of the result, an expanded operand is computed again for each element, and not stored.
constexpr int64_t kSmallArray = 4;

Scalar stand_in(const Tensor& value) {
  if (value.is_scalar() && value.at({}).is_constant()) return value.at({});
  return value.kind.element([](size_t, const Type& type) { return make_leaf(Op::Variable, type, 0); });
}

// Whether data decide the extent, and so also whether it is 1 and expands.
bool may_be_one(const Target& target, const Index& extent) {
  return target.has_regions() && !extent.is_static() && Scalar::counting(extent).reads_memory();
}

Index expanded_extent(Target& target, const Index& a, const Index& b, const Complaint& complaint) {
  if (!may_be_one(target, a) && may_be_one(target, b)) return expanded_extent(target, b, a, complaint);
  const bool is_either = may_be_one(target, b) || b.most() <= 1;
  target.require(equal(a, b) || equal(a, 1) || (is_either ? equal(b, 1) : false), complaint);
  return is_either ? Index::select(equal(a, 1), b, a) : b;
}

// The operand, with each extent that may be 1 at run time expanded to that of the shape.
Tensor stretched(const Target& target, const Tensor& operand, const Shape& shape) {
  std::vector<size_t> open;
  for (size_t at = 0; at < operand.shape.size(); ++at) {
    if (may_be_one(target, operand.shape[at]) && !holds(equal(operand.shape[at], shape[at])))
      open.push_back(at);
  }
  if (open.empty()) return operand;
  Shape extents = operand.shape;
  for (const size_t at : open) extents[at] = shape[at];
  return rearranged(operand, extents, [open, own = operand.shape](Subscripts point) {
    for (const size_t at : open) point[at] = Index::select(equal(own[at], 1), 1, point[at]);
    return point;
  });
}

Shape expanded_shape(Target& target, const Values& operands) {
  Shape shape = operands[0].shape;
  for (size_t at = 1; at < operands.size(); ++at) {
    const Tensor& operand = operands[at];
    shape.resize(std::max(shape.size(), operand.shape.size()), 1);
    for (size_t dimension = 0; dimension < operand.shape.size(); ++dimension) {
      const Index& extent = operand.shape[dimension];
      if (extent.is(1)) continue;
      const Complaint mismatch{
          fmt::format("the operands have {{}} and {{}} elements along dimension {}", dimension + 1),
          {shape[dimension], extent},
          "Their sizes must agree, or be 1, in each dimension."};
      if (!shape[dimension].is(1) && (may_be_one(target, shape[dimension]) || may_be_one(target, extent)) &&
          !holds(equal(shape[dimension], extent))) {
        shape[dimension] = expanded_extent(target, shape[dimension], extent, mismatch);
        continue;
      }
      if (!shape[dimension].is(1)) target.assume(equal(shape[dimension], extent), mismatch);
      if (shape[dimension].is(1) || extent.constant() || extent.most() < shape[dimension].most())
        shape[dimension] = extent;
    }
  }
  return shape;
}

}  // namespace

UncertainClass::UncertainClass(const Location& location)
    : UserError("class-varies", location,
                "the class of an operand here depends on which branch or iteration last assigned it",
                "Give the variable the same class everywhere, as in x = uint8(0), or convert it here.") {}

Tensor elementwise(Target& target, Values operands, const Formula& compute) {
  const RunTimeCheck check = target.run_time_check();
  const auto elements_at = [](const Values& values, const Subscripts& point) {
    std::vector<Scalar> elements;
    for (const Tensor& value : values) elements.push_back(value.at(point));
    return elements;
  };
  const Shape shape = expanded_shape(target, operands);
  if (count_of(shape).is(1)) return compute(elements_at(operands, {}), check);

  // The formula is tried on stand-ins, to find the class of the result.
  std::vector<Scalar> samples;
  for (const Tensor& operand : operands) samples.push_back(stand_in(operand));
  const auto unchecked = [](const ExprPtr& value, const ExprPtr&, const std::string&, Reaction) {
    return value;
  };
  const Class kind = Class::of(compute(samples, unchecked));

  Effort effort{.is_computed = true};
  const bool is_small = count_of(shape).most() <= kSmallArray;
  for (Tensor& operand : operands) {
    const bool is_expanded = operand.is_scalar() || operand.shape.size() < shape.size() ||
                             !holds(have_same_shape(operand.shape, shape));
    if (is_expanded && !is_small) operand = target.cheapened(operand);
    operand = stretched(target, operand, shape);
    effort = effort + operand.effort;
  }
  Tensor result(kind, shape, effort, [=](const Subscripts& point) {
    return converted(compute(elements_at(operands, point), check), kind);
  });
  // For a(:) + b(:), also keep a + b. A later sum or reshape can then use it without dividing positions.
  const auto lists = [](const Tensor& operand) { return operand.unflattened != nullptr; };
  if (const auto listed = std::find_if(operands.begin(), operands.end(), lists); listed != operands.end()) {
    Values matrices;
    for (const Tensor& operand : operands) {
      if (operand.is_scalar()) matrices.push_back(operand);
      if (operand.unflattened &&
          holds(have_same_shape(operand.unflattened->shape, listed->unflattened->shape))) {
        matrices.push_back(*operand.unflattened);
      }
    }
    if (matrices.size() == operands.size() && result.vector_dimension()) {
      result.unflattened = std::make_shared<Tensor>(elementwise(target, matrices, compute));
    }
  }
  return result;
}

}  // namespace kpnc::matlab
