#include "transform/region/affine_form.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kpnc::region_plan {
namespace {

constexpr int64_t kLargestFactor = 1 << 16;
constexpr int64_t kLongestShift = 16;
constexpr size_t kMostAlternatives = 64;

bool is_constant_in(const ExprPtr& expr, int64_t least, int64_t most) {
  const std::optional<int64_t> number = whole_number(expr);
  return number && *number >= least && *number <= most;
}

bool is_factor(const ExprPtr& expr) { return is_constant_in(expr, -kLargestFactor, kLargestFactor); }

// Floats count too, as long as they hold whole numbers.
bool keeps_affine(const ExprPtr& node) {
  const std::vector<ExprPtr>& operands = node->operands;
  const bool is_bool = node->type == Kind::Bool;
  switch (node->op) {
    case Op::Constant: return whole_number(node).has_value();
    case Op::Select:
    case Op::Convert:
    case Op::Saturate:
    case Op::Add:
    case Op::Sub:
    case Op::AddSat:
    case Op::SubSat:
    case Op::Neg:
    case Op::Abs:
    case Op::Min:
    case Op::Max:
    case Op::Floor:
    case Op::Ceil:
    case Op::Round:
    case Op::Trunc: return true;
    case Op::Mul:
    case Op::MulSat: return is_factor(operands[0]) || is_factor(operands[1]);
    case Op::Div:
    case Op::Rem: return node->type.is_integer() && is_constant_in(operands[1], 1, kLargestFactor);
    case Op::Shl:
    case Op::Shr:
      return is_constant_in(operands[1], 0, std::min<int64_t>(kLongestShift, node->type.bits() - 1));
    case Op::And:
      return is_bool || (is_constant_in(operands[1], 0, kLargestFactor) &&
                         std::has_single_bit(operands[1]->value.bits + 1));
    case Op::Or:
    case Op::Not: return is_bool;
    default: return is_comparison(node->op);
  }
}

}  // namespace

Changes::Changes(const RegionTree& tree, RegionSpan regions) : written(memories_written(tree, regions)) {
  for_each_region(regions, [&](const Region& region) {
    if (region.kind == Region::Kind::For) counters.insert(region.memory);
  });
}

AffineForms Changes::forms_in(std::span<const ExprPtr> roots) const {
  AffineForms forms;
  for (const ExprPtr& node : in_evaluation_order(roots)) {
    const bool reads = node->op == Op::Variable || node->op == Op::Load;
    AffineForm form{.varies = node->op == Op::Call || (reads && written.contains(node->slot)),
                    .follows_rule = keeps_affine(node)};
    for (const ExprPtr& operand : node->operands) {
      form.varies |= forms.at(operand.get()).varies;
      form.follows_rule &= forms.at(operand.get()).is_affine;
    }
    const bool is_whole = node->type.is_integer() || node->type == Kind::Bool;
    form.is_affine = form.follows_rule || (node->op == Op::Variable && counters.contains(node->slot)) ||
                     (is_whole && !form.varies && node->op != Op::Constant);
    forms.emplace(node.get(), form);
  }
  return forms;
}

std::optional<int64_t> whole_number(const ExprPtr& expr) {
  if (expr->op != Op::Constant || expr->type.kind > Kind::F64) return std::nullopt;
  const double number = make_conversion(Op::Convert, Kind::F64, expr)->value.as_float();
  if (number != std::floor(number) || std::abs(number) > static_cast<double>(kLargestParameter))
    return std::nullopt;
  return static_cast<int64_t>(number);
}

std::vector<ExprPtr> alternatives_of(const ExprPtr& condition) {
  std::vector<ExprPtr> found;
  std::vector<std::pair<ExprPtr, bool>> left = {{condition, true}};
  while (!left.empty()) {
    const auto [node, holds] = left.back();
    left.pop_back();
    if (node->op == Op::Not) {
      left.emplace_back(node->operands[0], !holds);
    } else if (node->op == (holds ? Op::Or : Op::And) && found.size() + left.size() < kMostAlternatives) {
      for (const ExprPtr& operand : node->operands) left.emplace_back(operand, holds);
    } else {
      found.push_back(holds ? node : make_op(Op::Not, {node}));
    }
  }
  return found;
}

}  // namespace kpnc::region_plan
