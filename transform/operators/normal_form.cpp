#include "transform/operators/normal_form.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace kpnc {
namespace {

bool is_negation(const ExprPtr& node, const ExprPtr& of) {
  return node->op == Op::Sub && is_zero(node->operands[0]) && node->operands[1] == of;
}

bool are_limits(const ExprPtr& low, const ExprPtr& high) {
  return low->op == Op::Constant && high->op == Op::Constant && make_op(Op::Le, {low, high})->value.as_bool();
}

// The operands of a minimum or maximum, with a constant last. Both are null for any other node.
std::pair<ExprPtr, ExprPtr> limited(const ExprPtr& node, Op op) {
  if (node->op != op) return {};
  const bool is_swapped = node->operands[0]->op == Op::Constant;
  return {node->operands[is_swapped ? 1 : 0], node->operands[is_swapped ? 0 : 1]};
}

class Normaliser {
 public:
  explicit Normaliser(Spelling spelling) : spelling_(spelling) {}

  ExprPtr normal(const ExprPtr& node) {
    const std::vector<ExprPtr>& operands = node->operands;
    location_ = node->location;
    if (node->op == Op::Gt || node->op == Op::Ge)
      return make(node->op == Op::Gt ? Op::Lt : Op::Le, {operands[1], operands[0]});
    if (node->op == Op::Neg && node->type.is_integer())
      return make(Op::Sub, {shared(make_constant(node->type)), operands[0]});
    if (spelling_ == Spelling::AsWritten || !node->type.is_integer()) return shared(node);
    const ExprPtr idiom = node->op == Op::Select ? choice(*node) : nullptr;
    return lower_limit_first(idiom ? idiom : shared(node));
  }

 private:
  ExprPtr shared(const ExprPtr& node) {
    if (node->op == Op::Call || node->type.kind == Kind::Opaque) return node;
    std::vector<ExprPtr> operands = node->operands;
    if (is_commutative(*node)) std::sort(operands.begin(), operands.end());
    return known_.try_emplace({node->op, node->type.kind, node->slot, node->value.bits, operands}, node)
        .first->second;
  }

  ExprPtr make(Op op, std::vector<ExprPtr> operands) {
    return shared(make_op(op, std::move(operands), location_));
  }

  ExprPtr clamp(const ExprPtr& value, const ExprPtr& low, const ExprPtr& high) {
    return make(Op::Min, {make(Op::Max, {value, low}), high});
  }

  ExprPtr lower_limit_first(const ExprPtr& node) {
    const auto [inner, low] = limited(node, Op::Max);
    if (!inner) return node;
    const auto [value, high] = limited(inner, Op::Min);
    return value && are_limits(low, high) ? clamp(value, low, high) : node;
  }

  // `a < b ? yes : no` as a min, max, abs or clamp, or null if it is none of them.
  ExprPtr choice(const Expr& node) {
    const Expr& test = *node.operands[0];
    if (test.op != Op::Lt && test.op != Op::Le) return nullptr;
    const ExprPtr& a = test.operands[0];
    const ExprPtr& b = test.operands[1];
    const ExprPtr& yes = node.operands[1];
    const ExprPtr& no = node.operands[2];
    if (yes == a && no == b) return make(Op::Min, {a, b});
    if (yes == b && no == a) return make(Op::Max, {a, b});
    if (node.type.is_signed() && is_zero(b) && no == a && is_negation(yes, a)) return make(Op::Abs, {a});
    if (node.type.is_signed() && is_zero(a) && yes == b && is_negation(no, b)) return make(Op::Abs, {b});
    if (const auto [value, high] = limited(no, Op::Min); value == a && yes == b && are_limits(b, high))
      return clamp(a, b, high);
    if (const auto [value, low] = limited(no, Op::Max); value == b && yes == a && are_limits(low, a))
      return clamp(b, low, a);
    return nullptr;
  }

  Spelling spelling_;
  Location location_;
  std::map<std::tuple<Op, Kind, size_t, uint64_t, std::vector<ExprPtr>>, ExprPtr> known_;
};

}  // namespace

std::vector<ExprPtr> normal_form(std::span<const ExprPtr> roots, Spelling spelling) {
  Normaliser normaliser(spelling);
  return rewrite(roots, [&](const ExprPtr& node) { return normaliser.normal(node); });
}

bool is_commutative(const Expr& node) {
  switch (node.op) {
    case Op::Add:
    case Op::Mul:
    case Op::AddSat:
    case Op::MulSat:
    case Op::Eq:
    case Op::Ne:
    case Op::And:
    case Op::Or:
    case Op::Xor: return true;
    case Op::Min:
    case Op::Max:
      // min(+0, -0) returns its first operand. So floats may swap only if one is a constant that is neither
      // zero nor NaN.
      return !node.type.is_float() || std::ranges::any_of(node.operands, [](const ExprPtr& operand) {
        return operand->op == Op::Constant && std::abs(operand->value.as_float()) > 0;
      });
    default: return false;
  }
}

}  // namespace kpnc
