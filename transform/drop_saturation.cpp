#include "transform/drop_saturation.hpp"

#include <algorithm>
#include <map>

namespace kpnc {
namespace {

// It holds the product of any two values of 32 bits.
__extension__ using Wide = __int128;

struct Bounds {
  Wide low, high;
};

bool is_followed(const Type& type) { return (type.is_integer() && type.bits() <= 32) || type == Kind::Bool; }

Bounds bounds_of_type(const Type& type) { return {type.lowest(), type.highest()}; }

// Of the mathematical result, before it wraps or saturates.
std::optional<Bounds> exact_bounds(Op op, const Bounds& a, const Bounds& b) {
  switch (op) {
    case Op::Convert:
    case Op::Saturate: return a;
    case Op::Add:
    case Op::AddSat: return Bounds{a.low + b.low, a.high + b.high};
    case Op::Sub:
    case Op::SubSat: return Bounds{a.low - b.high, a.high - b.low};
    case Op::Mul:
    case Op::MulSat: {
      const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
      return Bounds{low, high};
    }
    case Op::Neg: return Bounds{-a.high, -a.low};
    case Op::Abs: return Bounds{0, std::max(a.high, -a.low)};
    case Op::Min: return Bounds{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return Bounds{std::max(a.low, b.low), std::max(a.high, b.high)};
    default: return std::nullopt;
  }
}

Op without_saturation(Op op) {
  switch (op) {
    case Op::Saturate: return Op::Convert;
    case Op::AddSat: return Op::Add;
    case Op::SubSat: return Op::Sub;
    case Op::MulSat: return Op::Mul;
    default: return op;
  }
}

}  // namespace

void drop_idle_saturation(Computation& computation) {
  std::map<ExprPtr, Bounds> known;
  const auto bounds_of = [&](const ExprPtr& node) {
    if (node->op == Op::Constant) return Bounds{node->value.as_int(), node->value.as_int()};
    const auto found = known.find(node);
    return found != known.end() ? found->second : bounds_of_type(node->type);
  };
  rewrite_graph(computation, [&](const ExprPtr& node) {
    const auto has_bounds = [](const ExprPtr& each) { return is_followed(each->type); };
    if (node->operands.empty() || !has_bounds(node) || !std::ranges::all_of(node->operands, has_bounds))
      return node;
    const ExprPtr& first = node->operands.front();
    const ExprPtr& last = node->operands.back();
    const std::optional<Bounds> exact = exact_bounds(node->op, bounds_of(first), bounds_of(last));
    const Bounds limits = bounds_of_type(node->type);
    if (!exact || exact->low < limits.low || exact->high > limits.high) return node;
    // MATLAB's abs and negation first clamp against a constant.
    if (last->op == Op::Constant &&
        ((node->op == Op::Max && bounds_of(first).low >= bounds_of(last).low) ||
         (node->op == Op::Min && bounds_of(first).high <= bounds_of(last).high))) {
      return first;
    }
    Expr plain = *node;
    plain.op = without_saturation(node->op);
    return known.emplace(std::make_shared<Expr>(std::move(plain)), *exact).first->first;
  });
}

}  // namespace kpnc
