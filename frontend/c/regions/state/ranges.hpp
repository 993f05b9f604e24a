// What constants, masks and types tell about an integer, and arithmetic on subscripts.
#pragma once

#include <map>

#include "model/ranges/value_range.hpp"

namespace kpnc::c_source {

// No size or offset comes near this.
inline constexpr int64_t kHuge = int64_t{1} << 62;

struct Range {
  static Range of(const Type& type) { return {type.lowest(), type.highest()}; }
  bool lies_in(const Range& other) const { return other.low <= low && high <= other.high; }

  __int128 low, high;
};

class Ranges {
 public:
  // Of a scalar memory, or of every element of an array.
  void set(size_t memory, const Range& range) { known_.insert_or_assign(memory, range); }

  Range of(const ExprPtr& integer) const;
  // The integer as an I64. Signed sums and products are widened, since C does not let them overflow.
  ExprPtr index(const ExprPtr& integer, int depth = 0) const;

 private:
  GraphRanges graph() const;
  bool never_wraps(const Expr& node) const;

  std::map<size_t, Range> known_;
};

// On I64s. They leave out adding 0 and multiplying by 0 or 1.
ExprPtr plus(const ExprPtr& a, const ExprPtr& b);
ExprPtr minus(const ExprPtr& a, const ExprPtr& b);
ExprPtr times(const ExprPtr& a, const ExprPtr& b);
ExprPtr product(std::span<const ExprPtr> factors);
// Null unless its form shows that the divisor divides it.
ExprPtr exact_quotient(const ExprPtr& dividend, int64_t divisor);

std::optional<int64_t> constant_in(const ExprPtr& integer);
ExprPtr both(const ExprPtr& a, const ExprPtr& b);
ExprPtr negation(const ExprPtr& truth);

}  // namespace kpnc::c_source
