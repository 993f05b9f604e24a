// Exact arithmetic on integers of up to 32 bits, each operation in the narrowest type that its ranges allow.
#pragma once

#include "model/ranges/value_range.hpp"

namespace kpnc {

// Operands may have any types. A result is null if no such type holds it, or if an operand is null.
class NarrowIntegers {
 public:
  NarrowIntegers(GraphRanges& ranges, int least_bits) : ranges_(ranges), least_bits_(least_bits) {}

  // A cheaper expression with the value and type of `node`, whose operands are integers. Null if there is
  // none.
  ExprPtr narrowed(const ExprPtr& node);

  // The integer without the conversions that only widen it. Null if it still has 64 bits.
  ExprPtr unwidened(ExprPtr integer);
  // A comparison, or an operation of exact_range that does not saturate.
  ExprPtr apply(Op op, const ExprPtr& a, const ExprPtr& b);
  ExprPtr apply(Op op, const ExprPtr& a, int64_t b) { return apply(op, a, make_int64(b)); }
  ExprPtr select(const ExprPtr& condition, const ExprPtr& a, const ExprPtr& b);
  ExprPtr magnitude(const ExprPtr& a);
  // Division by a positive constant. `quotient` truncates, and `rounded_quotient` rounds halves away from
  // zero.
  ExprPtr quotient(const ExprPtr& dividend, int64_t divisor);
  ExprPtr rounded_quotient(const ExprPtr& dividend, int64_t divisor);
  ExprPtr clamped(const ExprPtr& a, const Type& type);

 private:
  // The narrowest type that holds the result and both operands. It is no narrower than the operands' types,
  // since packing vector lanes costs too.
  std::optional<Type> holder(const ValueRange& result, const ExprPtr& a, const ExprPtr& b, int least_bits);
  ExprPtr saturating(const Expr& node, const ExprPtr& a, const ExprPtr& b);

  GraphRanges& ranges_;
  int least_bits_;
};

}  // namespace kpnc
