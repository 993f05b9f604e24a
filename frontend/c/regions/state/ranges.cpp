#include "frontend/c/regions/state/ranges.hpp"

#include "frontend/c/arithmetic/operators.hpp"

namespace kpnc::c_source {
namespace {

// Limits the recursion of `index`, which would take exponential time on a graph that shares nodes.
constexpr int kDeepest = 10;

bool is_sum_or_product(Op op) { return op == Op::Add || op == Op::Sub || op == Op::Mul; }

}  // namespace

GraphRanges Ranges::graph() const {
  return GraphRanges([this](const Expr& leaf) {
    const auto found = leaf.op == Op::Result ? known_.end() : known_.find(leaf.slot);
    if (found == known_.end() || !found->second.lies_in(Range::of(leaf.type)))
      return ValueRange::of(leaf.type);
    return ValueRange{static_cast<ValueRange::Bound>(found->second.low),
                      static_cast<ValueRange::Bound>(found->second.high)};
  });
}

Range Ranges::of(const ExprPtr& integer) const {
  const ValueRange range = graph().of(integer);
  return {static_cast<__int128>(range.low), static_cast<__int128>(range.high)};
}

bool Ranges::never_wraps(const Expr& node) const {
  GraphRanges ranges = graph();
  return exact_range(node.op, ranges.of(node.operands[0]), ranges.of(node.operands.back()))
      .value()
      .fits(node.type);
}

ExprPtr Ranges::index(const ExprPtr& integer, int depth) const {
  const Type& type = integer->type;
  const std::vector<ExprPtr>& operands = integer->operands;
  const bool is_conversion =
      integer->op == Op::Convert && type.is_integer() && operands[0]->type.is_integer();
  if (depth > kDeepest || !(is_conversion || is_sum_or_product(integer->op)))
    return convert(Kind::I64, integer);
  const bool is_exact = never_wraps(*integer);
  if (is_conversion) {
    // A narrowing conversion such as (int16_t)(a + b) must stay, since the sum may be meant to wrap.
    const bool keeps_value = type.bits() == 64 || (is_exact && type.bits() >= operands[0]->type.bits()) ||
                             (is_exact && operands[0]->op == Op::Variable);
    return keeps_value ? index(operands[0], depth + 1) : convert(Kind::I64, integer);
  }
  if (type.bits() < 64 && type != Kind::I32 && !is_exact) return convert(Kind::I64, integer);
  const auto operation = integer->op == Op::Add ? plus : integer->op == Op::Sub ? minus : times;
  return operation(index(operands[0], depth + 1), index(operands[1], depth + 1));
}

ExprPtr plus(const ExprPtr& a, const ExprPtr& b) {
  return is_zero(a) ? b : is_zero(b) ? a : make_op(Op::Add, {a, b});
}

ExprPtr minus(const ExprPtr& a, const ExprPtr& b) { return is_zero(b) ? a : make_op(Op::Sub, {a, b}); }

ExprPtr times(const ExprPtr& a, const ExprPtr& b) {
  if (is_zero(a) || constant_in(b) == 1) return a;
  return is_zero(b) || constant_in(a) == 1 ? b : make_op(Op::Mul, {a, b});
}

ExprPtr product(std::span<const ExprPtr> factors) {
  ExprPtr result = make_int64(1);
  for (const ExprPtr& factor : factors) result = times(result, factor);
  return result;
}

ExprPtr exact_quotient(const ExprPtr& dividend, int64_t divisor) {
  if (divisor == 1) return dividend;
  if (const std::optional<int64_t> number = constant_in(dividend))
    return *number % divisor == 0 ? make_int64(*number / divisor) : nullptr;
  for (size_t side = 0; dividend->op == Op::Mul && side < 2; ++side) {
    if (const ExprPtr part = exact_quotient(dividend->operands[side], divisor))
      return times(part, dividend->operands[1 - side]);
  }
  return nullptr;
}

std::optional<int64_t> constant_in(const ExprPtr& integer) {
  return integer->op == Op::Constant ? std::optional(integer->value.as_int()) : std::nullopt;
}

ExprPtr both(const ExprPtr& a, const ExprPtr& b) { return make_op(Op::And, {a, b}); }

ExprPtr negation(const ExprPtr& truth) {
  return truth->op == Op::Not ? truth->operands[0] : make_op(Op::Not, {truth});
}

}  // namespace kpnc::c_source
