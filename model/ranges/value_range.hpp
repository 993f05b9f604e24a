// What the values of expression graphs may be. Front ends drop checks by it, and passes narrow arithmetic.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "model/scalar/expr.hpp"

namespace kpnc {

// The default holds zero alone, which every variable starts as.
struct ValueRange {
  // Exact for every 64-bit integer and every double.
  using Bound = long double;
  static constexpr int kAnyPlaces = 2000;

  static ValueRange of(const Type& type);
  static ValueRange of(const Type& type, const Value& value);

  bool operator==(const ValueRange&) const = default;
  bool lies_in(const ValueRange& other) const { return other.low <= low && high <= other.high; }
  bool fits(const Type& integer) const { return lies_in(of(integer)); }
  Bound magnitude() const { return high > -low ? high : -low; }
  // Never negative and never -0. It may still be NaN.
  bool is_plus() const { return low >= 0 && !may_be_minus_zero; }

  Bound low = 0;  // Both may be infinite. They say nothing of NaN.
  Bound high = 0;
  int places = 0;  // Every finite value is a multiple of 2^-places.
  bool may_be_nan = false;
  bool may_be_minus_zero = false;
};

ValueRange hull(const ValueRange& a, const ValueRange& b);

// The range of an operation on integers, before it wraps or saturates. For a unary one, pass `a` twice.
std::optional<ValueRange> exact_range(Op op, const ValueRange& a, const ValueRange& b);

class GraphRanges {
 public:
  // For an Operand, Index, Variable, Load, Element or Result.
  using LeafRange = std::function<ValueRange(const Expr&)>;

  // With this constructor, each leaf has the whole range of its type.
  GraphRanges();
  explicit GraphRanges(LeafRange of_leaf) : of_leaf_(std::move(of_leaf)) {}

  ValueRange of(const ExprPtr& root);
  // Gives `same` the range of `known`. The two must compute the same value.
  void equate(const ExprPtr& known, const ExprPtr& same);

 private:
  struct Fact {
    // A value number. Equal expressions share it, which shows that (a - b) * (a - b) is a square.
    size_t number;
    ValueRange range;
  };

  bool changes_nothing(const Expr& node) const;
  void learn(const ExprPtr& node);
  ValueRange find(const Expr& node) const;

  LeafRange of_leaf_;
  std::unordered_map<ExprPtr, Fact> facts_;
  std::map<std::tuple<Op, Kind, size_t, uint64_t, std::vector<size_t>>, size_t> numbers_;
};

}  // namespace kpnc
