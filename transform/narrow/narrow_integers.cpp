#include "transform/narrow/narrow_integers.hpp"

#include <algorithm>
#include <bit>

namespace kpnc {
namespace {

ExprPtr in(const Type& type, const ExprPtr& integer) {
  return integer ? make_conversion(Op::Convert, type, integer) : nullptr;
}

bool is_constant(const ValueRange& range, int number) { return range.low == number && range.high == number; }

// The operand that equals the result, as x does in x + 0. Otherwise null.
ExprPtr idle_result(Op op, const ExprPtr& a, const ExprPtr& b, const ValueRange& x, const ValueRange& y) {
  const bool moves_by_zero = op == Op::Add || op == Op::Sub || op == Op::Shl || op == Op::Shr;
  const bool keeps_first = (moves_by_zero && is_constant(y, 0)) || (op == Op::Mul && is_constant(y, 1)) ||
                           (op == Op::Max && x.low >= y.high) || (op == Op::Min && x.high <= y.low);
  if (keeps_first && b->op == Op::Constant) return a;
  const bool keeps_second = (op == Op::Add && is_constant(x, 0)) || (op == Op::Mul && is_constant(x, 1));
  return keeps_second && a->op == Op::Constant ? b : nullptr;
}

// `a > b ? b : a` and the like as a min or max, as in sorting networks. Otherwise null.
ExprPtr as_extreme(const Expr& node) {
  if (node.op != Op::Select) return nullptr;
  const Expr& test = *node.operands[0];
  const ExprPtr &then = node.operands[1], &otherwise = node.operands[2];
  if (test.op < Op::Lt || test.op > Op::Ge) return nullptr;
  const bool takes_first = test.operands[0] == then && test.operands[1] == otherwise;
  if (!takes_first && (test.operands[0] != otherwise || test.operands[1] != then)) return nullptr;
  return make_op((test.op == Op::Lt || test.op == Op::Le) == takes_first ? Op::Min : Op::Max,
                 {then, otherwise});
}

}  // namespace

ExprPtr NarrowIntegers::unwidened(ExprPtr integer) {
  while (integer->op == Op::Convert && !integer->operands[0]->type.is_float() &&
         integer->operands[0]->type.bits() <= integer->type.bits() &&
         ranges_.of(integer->operands[0]).fits(integer->type))
    integer = integer->operands[0];
  return integer->type.bits() < 64 || integer->op == Op::Constant ? integer : nullptr;
}

std::optional<Type> NarrowIntegers::holder(const ValueRange& result, const ExprPtr& a, const ExprPtr& b,
                                           int least_bits) {
  int bits = std::max(least_bits, least_bits_);
  for (const ExprPtr& operand : {a, b})
    bits = std::max(bits, operand->op == Op::Constant ? 0 : operand->type.bits());
  const ValueRange all = hull(result, hull(ranges_.of(a), ranges_.of(b)));
  const Type& own = (a->op == Op::Constant ? b : a)->type;
  if (own.is_integer() && own.bits() == bits && all.fits(own)) return own;
  for (const Type type : {Kind::U8, Kind::I8, Kind::U16, Kind::I16, Kind::I32, Kind::U32}) {
    if (type.bits() >= bits && all.fits(type)) return type;
  }
  return std::nullopt;
}

ExprPtr NarrowIntegers::apply(Op op, const ExprPtr& a, const ExprPtr& b) {
  if (!a || !b) return nullptr;
  const ValueRange x = ranges_.of(a), y = ranges_.of(b);
  if (const ExprPtr idle = idle_result(op, a, b, x, y)) return idle;
  const std::optional<ValueRange> exact = is_comparison(op) ? ValueRange() : exact_range(op, x, y);
  // Vector units do not multiply or shift bytes.
  const bool needs_words = op == Op::Mul || op == Op::Div || op == Op::Rem || op == Op::Shl || op == Op::Shr;
  const bool shifts_far = (op == Op::Shl || op == Op::Shr) && y.high >= 16;
  const std::optional<Type> type = exact ? holder(*exact, a, b,
                                                  shifts_far    ? 32
                                                  : needs_words ? 16
                                                                : 8)
                                         : std::nullopt;
  if (!type || (shifts_far && y.high >= 32)) return nullptr;
  return make_op(op, {in(*type, a), in(*type, b)});
}

ExprPtr NarrowIntegers::select(const ExprPtr& condition, const ExprPtr& a, const ExprPtr& b) {
  const std::optional<Type> type = a && b ? holder({}, a, b, 8) : std::nullopt;
  return type ? make_op(Op::Select, {condition, in(*type, a), in(*type, b)}) : nullptr;
}

ExprPtr NarrowIntegers::magnitude(const ExprPtr& a) {
  if (!a || ranges_.of(a).low >= 0) return a;
  const std::optional<Type> type = holder({0, ranges_.of(a).magnitude()}, a, a, 8);
  return type ? make_op(Op::Abs, {in(*type, a)}) : nullptr;
}

ExprPtr NarrowIntegers::quotient(const ExprPtr& dividend, int64_t divisor) {
  const auto bits = static_cast<uint64_t>(divisor);
  const bool is_shift = dividend && ranges_.of(dividend).low >= 0 && std::has_single_bit(bits);
  return is_shift ? apply(Op::Shr, dividend, std::countr_zero(bits)) : apply(Op::Div, dividend, divisor);
}

ExprPtr NarrowIntegers::rounded_quotient(const ExprPtr& dividend, int64_t divisor) {
  if (!dividend || divisor == 1) return dividend;
  if (ranges_.of(dividend).low >= 0) return quotient(apply(Op::Add, dividend, divisor / 2), divisor);
  const ExprPtr is_negative = apply(Op::Lt, dividend, int64_t{0});
  if (!is_negative) return nullptr;
  const auto bits = static_cast<uint64_t>(divisor);
  const bool is_shift = std::has_single_bit(bits);
  const Type type = dividend->type;
  if (!ValueRange{0, static_cast<ValueRange::Bound>(divisor)}.fits(type)) return nullptr;
  const int64_t half = divisor / 2;
  const ExprPtr bias = make_op(Op::Select, {is_negative, in(type, make_int64(is_shift ? half - 1 : -half)),
                                            in(type, make_int64(half))});
  const ExprPtr moved = apply(Op::Add, dividend, bias);
  return is_shift ? apply(Op::Shr, moved, std::countr_zero(bits)) : apply(Op::Div, moved, divisor);
}

ExprPtr NarrowIntegers::clamped(const ExprPtr& a, const Type& type) {
  if (!a) return nullptr;
  const ValueRange range = ranges_.of(a), all = ValueRange::of(type);
  const ExprPtr raised = range.low < all.low ? apply(Op::Max, a, type.lowest()) : a;
  return in(type,
            range.high > all.high ? apply(Op::Min, raised, static_cast<int64_t>(type.highest())) : raised);
}

ExprPtr NarrowIntegers::saturating(const Expr& node, const ExprPtr& a, const ExprPtr& b) {
  const ValueRange x = ranges_.of(a), y = ranges_.of(b);
  if (node.op == Op::DivSat) {
    if (b->op != Op::Constant || y.low < 1 || y.low > INT32_MAX) return nullptr;
    const auto divisor = static_cast<int64_t>(y.low);
    // Adding half the divisor could overflow 16 bits and need wider lanes. If the largest dividends all have
    // the same quotient, cap the dividend instead.
    const auto most = static_cast<int64_t>(a->type.highest()) - divisor / 2;
    const bool can_be_capped =
        a->type.bits() == 16 && x.low >= 0 && most > 0 &&
        (static_cast<int64_t>(x.high) + divisor / 2) / divisor == (most + divisor / 2) / divisor;
    return in(node.type, rounded_quotient(can_be_capped ? apply(Op::Min, a, most) : a, divisor));
  }
  const Op plain = node.op == Op::AddSat ? Op::Add : node.op == Op::SubSat ? Op::Sub : Op::Mul;
  const bool is_idle = exact_range(plain, x, y).value().fits(node.type);
  // Leave unsigned saturating sums and differences alone: they need no wider lanes.
  if (!is_idle && plain != Op::Mul && !node.type.is_signed()) return nullptr;
  return clamped(apply(plain, a, b), node.type);
}

ExprPtr NarrowIntegers::narrowed(const ExprPtr& node) {
  const Op op = node->op;
  const ExprPtr& first = node->operands[op == Op::Select ? 1 : 0];
  if (first->type == Kind::Bool || (node->type == Kind::Bool && !is_comparison(op))) return nullptr;
  if (ExprPtr extreme = as_extreme(*node)) return extreme;
  const ExprPtr a = unwidened(first), b = unwidened(node->operands.back());
  if (!a || !b) return nullptr;
  if (op == Op::Saturate) return clamped(a, node->type);
  if (op == Op::Convert) return a == first ? nullptr : in(node->type, a);
  if (op >= Op::AddSat && op <= Op::DivSat) return saturating(*node, a, b);
  const bool shifts_round = (op == Op::Shl || op == Op::Shr) && ranges_.of(b).high >= node->type.bits();
  if (op == Op::Not || op == Op::Neg || shifts_round) return nullptr;
  const ExprPtr exact = op == Op::Select ? select(node->operands[0], a, b)
                        : op == Op::Abs  ? magnitude(a)
                                         : apply(op, a, b);
  if (!exact || is_comparison(op)) return exact;
  // Converting the exact result wraps just as the original operation would.
  return exact == a || exact->type.bits() < node->type.bits() ? in(node->type, exact) : nullptr;
}

}  // namespace kpnc
