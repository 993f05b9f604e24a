// Whole numbers and conditions as far as the compiler knows them: constant, affine in counters and sizes, or
// computed at run time. The first two are "static". Subscripts, extents and bounds are Indices.
#pragma once

#include <optional>
#include <vector>

#include "model/polyhedra/isl.hpp"
#include "model/scalar/expr.hpp"

namespace kpnc::matlab {

// The loops and sizes that affine values are functions of.
class Space {
 public:
  virtual ~Space() = default;
  // The "known iterations": those that reach the code being lowered, at the sizes that are allowed.
  virtual isl::set known() const = 0;
  virtual ExprPtr leaf(const isl::pw_aff& value) = 0;
  virtual ExprPtr leaf(const isl::set& condition) = 0;
  // Whether a look-up in a table of whole constants is to be affine, with a piece for each entry.
  virtual bool wants_affine_tables() const = 0;
};

class Condition {
 public:
  Condition(bool truth = true) : truth_(truth) {}
  Condition(const isl::set& set, Space& space) : set_(set), space_(&space) {}
  explicit Condition(const ExprPtr& expr);

  std::optional<bool> constant() const;
  bool is_static() const { return !expr_; }
  // For a static condition.
  isl::set as_set(size_t rank) const;
  // For a static condition that is not constant: the number of its loop counters, and their space.
  size_t rank() const { return rank_of(*set_); }
  Space& space() const { return *space_; }
  ExprPtr expr() const;
  // A constant if the known iterations agree on it.
  Condition simplified() const;
  // A static condition that this one implies.
  Condition possible() const;

  friend Condition operator!(const Condition& a);
  friend Condition operator&&(const Condition& a, const Condition& b);

 private:
  Condition certain() const;

  bool truth_ = true;
  std::optional<isl::set> set_;
  Space* space_ = nullptr;
  ExprPtr expr_;
  // Static conditions: expr_ implies the first, and the second implies expr_.
  std::shared_ptr<const Condition> possible_, certain_;
};

Condition operator||(const Condition& a, const Condition& b);
// Whether it is true in every known iteration.
bool holds(const Condition& condition);

struct Unfolding;

class Index {
 public:
  // Doubles are whole and exact up to here.
  static constexpr int64_t kUnbounded = int64_t{1} << 53;

  Index(int64_t number = 0) : least_(number), most_(number) {}
  Index(const isl::pw_aff& function, Space& space);
  // `expr` is an I64.
  static Index at_run_time(const ExprPtr& expr, int64_t least = -kUnbounded, int64_t most = kUnbounded);
  // 1 or 0.
  static Index of(const Condition& condition) { return select(condition, 1, 0); }
  static Index select(const Condition& condition, const Index& then, const Index& otherwise);

  std::optional<int64_t> constant() const;
  bool is(int64_t number) const { return constant() == number; }
  bool is_static() const { return !expr_; }
  // Bounds on the value. They are exact for a constant, and +-kUnbounded for an affine value.
  int64_t least() const { return least_; }
  int64_t most() const { return most_; }
  // Whether doubles hold all its values exactly, and no term of it overflows 64 bits.
  bool fits_in_double() const;
  Space* space() const { return space_; }

  // For a static index.
  isl::pw_aff as_function(size_t rank) const;
  ExprPtr expr() const;
  // In its simplest form for the known iterations.
  Index simplified() const;
  // The same outside all loops, if it is static and does not depend on a counter.
  std::optional<Index> outside_loops() const;

  // Set if the index is a subscript that subscripts_at divided out of a position at run time. linear_position
  // can then get the position back.
  std::shared_ptr<const Unfolding> unfolding;

  friend Index operator+(const Index& a, const Index& b);
  friend Index operator*(const Index& a, const Index& b);
  friend Index min(const Index& a, const Index& b);
  friend Condition operator<=(const Index& a, const Index& b);
  friend Condition equal(const Index& a, const Index& b);
  // The divisor is positive.
  friend Index floor_div(const Index& a, const Index& b);
  friend Index modulo(const Index& a, const Index& b);

 private:
  size_t rank() const;
  template <typename Result, typename Operation>
  static Result on_functions(const Index& a, const Index& b, Operation operation);

  int64_t least_;
  int64_t most_;
  std::optional<isl::pw_aff> function_;
  Space* space_ = nullptr;
  ExprPtr expr_;
};

inline Index operator-(const Index& a) { return a * -1; }
inline Index operator-(const Index& a, const Index& b) { return a + -b; }
Index max(const Index& a, const Index& b);
inline Condition operator>=(const Index& a, const Index& b) { return b <= a; }
inline Condition operator<(const Index& a, const Index& b) { return a + 1 <= b; }
inline Condition operator>(const Index& a, const Index& b) { return b < a; }

using Shape = std::vector<Index>;       // At least two extents.
using Subscripts = std::vector<Index>;  // They count from 1.

struct Unfolding {
  std::shared_ptr<const Index> position;
  Shape shape;
  size_t dimension;
};

}  // namespace kpnc::matlab
