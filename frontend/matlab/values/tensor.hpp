// A MATLAB value: a class, a shape, and a way to compute the element at any subscripts.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>

#include "frontend/matlab/values/scalar.hpp"

namespace kpnc::matlab {

// One of the numbers that an element is stored as.
struct Part {
  Type type;
  bool is_imaginary = false;
  bool is_upper = false;
};

struct Class {
  static Class of(const Scalar& element) {
    return {.type = element.type(), .is_complex = element.imaginary != nullptr, .fi = element.fi};
  }
  static Class of(const FiClass& fi, bool is_complex) {
    return {.type = fi.type.part_types()[0], .is_complex = is_complex, .fi = fi};
  }
  // As class(x) gives it.
  std::string name() const;
  // For messages. Of a fi it has the type.
  std::string description() const { return fi ? fi->description() : name(); }
  bool operator==(const Class&) const = default;

  // In the order of Scalar::parts.
  std::vector<Part> parts() const;
  // The element that has the parts that `make` gives.
  Scalar element(const std::function<ExprPtr(size_t number, const Type&)>& make) const;

  Type type;
  bool is_text = false;
  bool is_complex = false;  // It stores imaginary parts. Realness says whether MATLAB would call it complex.
  bool may_be_logical_or_text = false;  // It is kept as a double, but is a logical or char on some paths.
  std::optional<FiClass> fi;            // Then `type` is that of its first part.
};

// MATLAB makes a complex array real whenever an operation leaves all its imaginary parts zero.
enum class Realness : uint8_t {
  ByData,
  Real,     // Proved to be real, as z .* conj(z) is.
  Complex,  // Complex whatever its values, as complex(a, b) is.
};

// What it takes to compute an element.
struct Effort {
  Effort operator+(const Effort& other) const;

  int reads = 0;  // Roughly how many reads of storage. With none, no assignment can change the value.
  bool is_computed = false;  // It takes arithmetic, and not only a read or a constant.
  // Each element has its own expression, as in [a b c]. That is cheapest at constant subscripts.
  bool is_pieced = false;
};

// The whole numbers first:step:last.
struct Progression {
  Index first;
  int64_t step;
  Index last;  // The limit, which the step may miss.
};

struct Closure;
struct Container;

class Tensor {
 public:
  using Elements = std::function<Scalar(const Subscripts&)>;

  // []
  Tensor() : Tensor(Scalar::number(0), {0, 0}) {}
  Tensor(const Scalar& element, Shape shape = {1, 1});
  Tensor(Class kind, Shape shape, Effort effort, Elements elements);
  // The elements, column by column, must have the class.
  static Tensor table(const Class& kind, Shape shape, std::vector<Scalar> elements);
  static Tensor row(const std::vector<Index>& numbers);
  static Tensor of_text(const std::string& text);

  // There may be more subscripts than extents, or fewer, if the others are 1.
  Scalar at(Subscripts subscripts) const;
  Scalar at_linear(const Index& position) const;
  // All elements, column by column. The shape must be constant.
  std::vector<Scalar> elements() const;

  Tensor with(Realness known) const;

  Index extent(size_t dimension) const { return dimension < shape.size() ? shape[dimension] : 1; }
  Index count() const;
  Condition is_empty() const;
  bool is_scalar() const;
  bool has_elements() const { return !closure && !container; }
  // Whether one is a copy of the other, rather than only equal to it.
  bool is_same_as(const Tensor& other) const;
  // The one dimension whose extent may exceed 1. A scalar or [] counts as a row.
  std::optional<size_t> vector_dimension() const;
  // All elements, if they are constant and there are at most `limit`.
  std::optional<std::vector<Scalar>> constants(int64_t limit) const;
  // The elements of a table that holds constants alone. Null for any other value.
  const std::vector<Scalar>* listed_constants() const;
  // The same table, but an element at a position that is not constant comes from `look_up`.
  Tensor looked_up_by(const std::function<Scalar(const Index&)>& look_up) const;
  // If it is constant text, of characters that are one byte each.
  std::optional<std::string> text() const;

  Class kind;
  Shape shape;
  Effort effort;
  // Its class is `kind` on some paths and another on others. Its value is the same in both.
  bool has_uncertain_class = false;
  bool is_in_registers = false;                // Hardware can read it at any subscripts.
  Realness realness = Realness::ByData;        // It matters only for a complex class.
  std::optional<double> uniform;               // Set if all elements are this constant.
  std::optional<Progression> progression;      // Set if its elements, column by column, are this range.
  std::shared_ptr<const Tensor> unflattened;   // The matrix A, if this is A(:).
  std::shared_ptr<const Closure> closure;      // Set in a function handle, which has no elements.
  std::shared_ptr<const Container> container;  // Set in a struct or a cell array, which has none either.

 private:
  std::shared_ptr<const Elements> elements_;
  std::shared_ptr<const std::vector<Scalar>> listed_;  // The elements, if it was made by `table`.
};

using Values = std::vector<Tensor>;

Index count_of(const Shape& shape);
// The same point, but for its subscript in one dimension.
Subscripts moved(Subscripts point, size_t dimension, const Index& subscript);
// The linear position of an element, from 1, and the inverse of that.
Index position_in(const Shape& shape, const Subscripts& subscripts);
Subscripts subscripts_at(const Shape& shape, const Index& position);
// The position that subscripts_at divided into these subscripts of this shape, if it did.
std::optional<Index> linear_position(const Shape& shape, const Subscripts& subscripts);
Condition have_same_shape(const Shape& a, const Shape& b);
// "3x4", with '?' for what is not constant.
std::string shape_text(const Shape& shape);

// The elements of `source` in another arrangement: `pick` gives the subscripts into it.
Tensor rearranged(const Tensor& source, Shape shape,
                  const std::function<Subscripts(const Subscripts&)>& pick);
Tensor reshaped(const Tensor& source, Shape shape);
Tensor flattened(const Tensor& source);
// Dimension k of the result is dimension order[k] of the source.
Tensor permuted(const Tensor& source, const std::vector<size_t>& order);
Tensor converted(const Tensor& source, const Class& kind);
Scalar converted(const Scalar& element, const Class& kind);

}  // namespace kpnc::matlab
