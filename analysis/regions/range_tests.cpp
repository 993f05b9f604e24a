#include "analysis/regions/range_tests.hpp"

#include <algorithm>
#include <cmath>

namespace kpnc {
namespace {

constexpr int kMostPlaces = 30;

Op negation_of(Op op) {
  constexpr Op kNegations[] = {Op::Ne, Op::Eq, Op::Ge, Op::Gt, Op::Le, Op::Lt};
  return kNegations[static_cast<size_t>(op) - static_cast<size_t>(Op::Eq)];
}

Op mirror_of(Op op) {
  constexpr Op kMirrors[] = {Op::Eq, Op::Ne, Op::Gt, Op::Ge, Op::Lt, Op::Le};
  return kMirrors[static_cast<size_t>(op) - static_cast<size_t>(Op::Eq)];
}

// The scalar variable that `side` reads, through conversions that change no value. Otherwise null.
const Expr* scalar_in(ExprPtr side, GraphRanges& graph) {
  while (side->op == Op::Convert || side->op == Op::Saturate) {
    const ValueRange from = graph.of(side->operands[0]);
    const bool is_whole = from.places == 0 && !from.may_be_nan;
    const bool is_kept = side->type.is_float()
                             ? from.magnitude() <= (side->type == Kind::F32 ? 0x1p24L : 0x1p53L)
                             : from.fits(side->type);
    if (!is_whole || !is_kept) return nullptr;
    side = side->operands[0];
  }
  return side->op == Op::Variable ? side.get() : nullptr;
}

// Narrows x to where `x op other` holds. Returns false if no value is left, not even NaN.
bool narrow(ValueRange& x, Op op, const ValueRange& other) {
  if (x.places > kMostPlaces || other.may_be_nan) return true;
  const ValueRange::Bound unit = std::ldexp(1.0L, -x.places);
  const ValueRange::Bound above = std::ceil(other.low / unit) * unit,
                          below = std::floor(other.high / unit) * unit;
  ValueRange kept = x;
  if (op == Op::Le || op == Op::Lt || op == Op::Eq)
    kept.high = std::min(x.high, op == Op::Lt && below == other.high ? below - unit : below);
  if (op == Op::Ge || op == Op::Gt || op == Op::Eq)
    kept.low = std::max(x.low, op == Op::Gt && above == other.low ? above + unit : above);
  if (op == Op::Ne && other.low == other.high) {
    if (x.low == other.low) kept.low += unit;
    if (x.high == other.low) kept.high -= unit;
  }
  if (kept.low > kept.high) return x.may_be_nan;
  x = kept;
  return true;
}

}  // namespace

bool assume_outcome(const ExprPtr& condition, bool holds, GraphRanges& graph,
                    std::vector<ValueRange>& memories) {
  const ValueRange truth = graph.of(condition);
  if (holds ? truth.high == 0 : truth.low == 1) return false;
  const std::vector<ExprPtr>& sides = condition->operands;
  if (condition->op == Op::Not) return assume_outcome(sides[0], !holds, graph, memories);
  if (condition->op == (holds ? Op::And : Op::Or))
    return assume_outcome(sides[0], holds, graph, memories) &&
           assume_outcome(sides[1], holds, graph, memories);
  if (condition->op == Op::Variable)
    memories[condition->slot].low = memories[condition->slot].high = holds ? 1 : 0;
  if (!is_comparison(condition->op)) return true;
  const Op op = holds ? condition->op : negation_of(condition->op);
  for (const size_t side : {0, 1}) {
    const Expr* scalar = scalar_in(sides[side], graph);
    if (scalar != nullptr &&
        !narrow(memories[scalar->slot], side == 0 ? op : mirror_of(op), graph.of(sides[1 - side])))
      return false;
  }
  return true;
}

}  // namespace kpnc
