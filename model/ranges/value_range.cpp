#include "model/ranges/value_range.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "model/ranges/float_ranges.hpp"
#include "model/ranges/operation_range.hpp"

namespace kpnc {
namespace {

using Bound = ValueRange::Bound;

static_assert(std::numeric_limits<Bound>::digits >= 64);

ValueRange around(std::initializer_list<Bound> corners) { return {std::min(corners), std::max(corners)}; }

ValueRange clamped(const ValueRange& range, const Type& integer) {
  const ValueRange all = ValueRange::of(integer);
  return {std::clamp(range.low, all.low, all.high), std::clamp(range.high, all.low, all.high)};
}

ValueRange of_truth(bool may_hold, bool may_fail) { return {may_fail ? 0.0L : 1, may_hold ? 1.0L : 0}; }

ValueRange of_comparison(Op op, const ValueRange& a, const ValueRange& b, bool are_same) {
  const bool may_be_less = !are_same && a.low < b.high, may_be_more = !are_same && a.high > b.low;
  const bool may_be_equal = a.low <= b.high && b.low <= a.high, may_be_nan = a.may_be_nan || b.may_be_nan;
  switch (op) {
    case Op::Eq: return of_truth(may_be_equal, may_be_less || may_be_more || may_be_nan);
    case Op::Ne: return of_truth(may_be_less || may_be_more || may_be_nan, may_be_equal);
    case Op::Lt: return of_truth(may_be_less, may_be_more || may_be_equal || may_be_nan);
    case Op::Le: return of_truth(may_be_less || may_be_equal, may_be_more || may_be_nan);
    case Op::Gt: return of_truth(may_be_more, may_be_less || may_be_equal || may_be_nan);
    default: return of_truth(may_be_more || may_be_equal, may_be_less || may_be_nan);
  }
}

ValueRange of_logic(Op op, const ValueRange& a, const ValueRange& b) {
  switch (op) {
    case Op::Convert: return of_truth(a.low < 0 || a.high > 0 || a.may_be_nan, a.low <= 0 && a.high >= 0);
    case Op::Not: return {1 - a.high, 1 - a.low};
    case Op::And: return {a.low * b.low, a.high * b.high};
    case Op::Or: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    default: return {0, 1};
  }
}

ValueRange of_integer(const Expr& node, const ValueRange& a, const ValueRange& b) {
  if (node.operands[0]->type.is_float()) {
    const auto whole = [&](Bound x) { return node.op == Op::Saturate ? std::round(x) : std::trunc(x); };
    const ValueRange range = clamped({whole(a.low), whole(a.high)}, node.type);
    return a.may_be_nan ? hull(range, {}) : range;
  }
  const bool shifts_round = (node.op == Op::Shl || node.op == Op::Shr) && b.high >= node.type.bits();
  const std::optional<ValueRange> exact = shifts_round ? std::nullopt : exact_range(node.op, a, b);
  const bool saturates = node.op == Op::Saturate || (node.op >= Op::AddSat && node.op <= Op::DivSat);
  if (exact && saturates) return clamped(*exact, node.type);
  return exact && exact->fits(node.type) ? *exact : ValueRange::of(node.type);
}

std::optional<ValueRange> exact_quotient(Op op, const ValueRange& a, const ValueRange& b) {
  if (b.low <= 0) return std::nullopt;
  if (op == Op::Rem)
    return ValueRange{std::clamp(a.low, 1 - b.high, 0.0L), std::clamp(a.high, 0.0L, b.high - 1)};
  const auto divided = [op](Bound x, Bound y) {
    const auto dividend = static_cast<__int128>(std::abs(x)), divisor = static_cast<__int128>(y);
    const __int128 quotient = (dividend + (op == Op::DivSat ? divisor / 2 : 0)) / divisor;
    return static_cast<Bound>(x < 0 ? -quotient : quotient);
  };
  return around(
      {divided(a.low, b.low), divided(a.low, b.high), divided(a.high, b.low), divided(a.high, b.high)});
}

}  // namespace

ValueRange ValueRange::of(const Type& type) {
  if (type.kind < Kind::F32) return {static_cast<Bound>(type.lowest()), static_cast<Bound>(type.highest())};
  return {-INFINITY, INFINITY, kAnyPlaces, true, true};
}

ValueRange ValueRange::of(const Type& type, const Value& value) {
  if (type.kind > Kind::F64) return of(type);
  if (!type.is_float()) {
    const Bound number =
        type.is_signed() ? static_cast<Bound>(value.as_int()) : static_cast<Bound>(value.bits);
    return {number, number};
  }
  const double number = value.as_float();
  if (std::isnan(number)) return {.may_be_nan = true};
  int exponent = 0;
  const auto digits =
      static_cast<uint64_t>(std::isinf(number) ? 0 : std::ldexp(std::frexp(std::abs(number), &exponent), 53));
  const int places = digits == 0 ? 0 : std::max(0, 53 - exponent - std::countr_zero(digits));
  return {number, number, places, false, number == 0 && std::signbit(number)};
}

ValueRange hull(const ValueRange& a, const ValueRange& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), std::max(a.places, b.places),
          a.may_be_nan || b.may_be_nan, a.may_be_minus_zero || b.may_be_minus_zero};
}

std::optional<ValueRange> exact_range(Op op, const ValueRange& a, const ValueRange& b) {
  switch (op) {
    case Op::Convert:
    case Op::Saturate: return a;
    case Op::Add:
    case Op::AddSat: return ValueRange{a.low + b.low, a.high + b.high};
    case Op::Sub:
    case Op::SubSat: return ValueRange{a.low - b.high, a.high - b.low};
    case Op::Mul:
    case Op::MulSat: return around({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    case Op::Div:
    case Op::DivSat:
    case Op::Rem: return exact_quotient(op, a, b);
    case Op::Neg: return ValueRange{-a.high, -a.low};
    case Op::Abs: return ValueRange{std::max({a.low, -a.high, 0.0L}), a.magnitude()};
    case Op::Min: return ValueRange{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return ValueRange{std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::Shl:
    case Op::Shr: {
      if (b.low < 0 || b.high > 63) return std::nullopt;
      const auto shifted = [op](Bound x, Bound by) {
        return std::floor(std::ldexp(x, static_cast<int>(op == Op::Shl ? by : -by)));
      };
      return around(
          {shifted(a.low, b.low), shifted(a.low, b.high), shifted(a.high, b.low), shifted(a.high, b.high)});
    }
    case Op::And:
      if (a.low < 0 && b.low < 0) return std::nullopt;
      return ValueRange{0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
    case Op::Or:
    case Op::Xor: {
      if (a.low < 0 || b.low < 0) return std::nullopt;
      const auto bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(std::max(a.high, b.high))));
      return ValueRange{0, std::ldexp(1.0L, bits) - 1};
    }
    default: return std::nullopt;
  }
}

ValueRange range_of_operation(const Expr& node, const ValueRange& a, const ValueRange& b, bool are_same) {
  if (node.op == Op::Reinterpret) return ValueRange::of(node.type);
  if (is_comparison(node.op)) return of_comparison(node.op, a, b, are_same);
  if (node.type == Kind::Bool) return of_logic(node.op, a, b);
  const ValueRange range = node.type.is_float() ? float_range(node, a, b) : of_integer(node, a, b);
  if (!are_same || (node.op != Op::MulSat && node.op != Op::Mul)) return range;
  const bool wraps =
      node.op == Op::Mul && node.type.is_integer() && !exact_range(Op::Mul, a, a)->fits(node.type);
  return wraps ? range : ValueRange{std::max(range.low, 0.0L), range.high, range.places, a.may_be_nan};
}

GraphRanges::GraphRanges() : of_leaf_([](const Expr& leaf) { return ValueRange::of(leaf.type); }) {}

ValueRange GraphRanges::of(const ExprPtr& root) {
  // An explicit stack, because an unrolled sum makes a graph as deep as it is long.
  for (std::vector<ExprPtr> stack = {root}; !stack.empty();) {
    const ExprPtr node = stack.back();
    const size_t height = stack.size();
    if (!facts_.contains(node)) {
      std::ranges::copy_if(node->operands, std::back_inserter(stack),
                           [&](const ExprPtr& operand) { return !facts_.contains(operand); });
      if (stack.size() > height) continue;
      learn(node);
    }
    stack.pop_back();
  }
  return facts_.at(root).range;
}

void GraphRanges::equate(const ExprPtr& known, const ExprPtr& same) {
  const ValueRange range = of(known);
  of(same);
  facts_.at(same).range = range;
}

// Whether the node equals its first operand, as floor(x) does for a whole x.
bool GraphRanges::changes_nothing(const Expr& node) const {
  if (!node.type.is_float() || (node.op != Op::Floor && node.op != Op::Min)) return false;
  const ValueRange& a = facts_.at(node.operands.front()).range;
  return node.op == Op::Floor ? a.places == 0
                              : !a.may_be_nan && a.high <= facts_.at(node.operands[1]).range.low;
}

void GraphRanges::learn(const ExprPtr& node) {
  if (changes_nothing(*node)) return void(facts_.emplace(node, facts_.at(node->operands[0])));
  std::vector<size_t> operands;
  for (const ExprPtr& operand : node->operands) operands.push_back(facts_.at(operand).number);
  // Two calls of a function with state differ, however alike they look.
  const uint64_t identity = node->op == Op::Call ? facts_.size() : node->value.bits;
  const auto numbered =
      numbers_.try_emplace({node->op, node->type.kind, node->slot, identity, operands}, numbers_.size());
  facts_.emplace(node, Fact{numbered.first->second, find(*node)});
}

ValueRange GraphRanges::find(const Expr& node) const {
  if (node.type.kind > Kind::F64) return ValueRange::of(node.type);
  if (node.op == Op::Constant) return ValueRange::of(node.type, node.value);
  if (node.op == Op::Test) return ValueRange::of(node.type);
  if (node.op < Op::Select) return of_leaf_(node);
  const Fact& a = facts_.at(node.operands[node.op == Op::Select ? 1 : 0]);
  const Fact& b = facts_.at(node.operands.back());
  if (node.op == Op::Select) {
    const ValueRange& condition = facts_.at(node.operands[0]).range;
    return condition.low == 1 ? a.range : condition.high == 0 ? b.range : hull(a.range, b.range);
  }
  const ValueRange range = range_of_operation(node, a.range, b.range, a.number == b.number);
  const auto modulus = node.type.is_float() ? as_modulus(node) : std::nullopt;
  return modulus ? modulus_range(node.type, a.range, facts_.at(modulus->second).range).value_or(range)
                 : range;
}

}  // namespace kpnc
