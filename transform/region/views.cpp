#include "transform/region/views.hpp"

#include <algorithm>

#include "transform/region/expressions.hpp"

namespace kpnc::region_plan {
namespace {

constexpr size_t kMostStrides = 3;
constexpr int kDeepestOffset = 12;

// Arithmetic in 32 bits or more keeps a value modulo 2^32, which identifies an offset in an array that is
// short enough.
bool is_wide(const Type& type) { return type.is_integer() && type.bits() >= 32; }

ExprPtr unconverted(ExprPtr expr) {
  while (expr->op == Op::Convert && is_wide(expr->type) && is_wide(expr->operands[0]->type))
    expr = expr->operands[0];
  return expr;
}

// rows * stride + rest
struct Split {
  ExprPtr rows;
  ExprPtr rest;
};

Split split(const ExprPtr& offset, const ExprPtr& stride, int depth = 0) {
  const ExprPtr node = unconverted(offset), zero = make_int64(0);
  Split whole{zero, as_int64(offset)};
  const bool is_sum = node->op == Op::Add || node->op == Op::Sub;
  if (!is_wide(node->type) || depth > kDeepestOffset || !(is_sum || node->op == Op::Mul)) return whole;
  // A uint32 sum inside a 64-bit offset may have wrapped, and its parts would then not add up to it.
  if (depth > 0 && offset->type.bits() == 64 && node->type == Kind::U32) return whole;
  Split parts[2];
  for (size_t side = 0; side < 2; ++side) parts[side] = split(node->operands[side], stride, depth + 1);
  for (size_t side = 0; side < 2; ++side) {
    // A term that equals the stride counts as one row in `i*m + m`, but not in `m - 1 - j`, which has no
    // other rows.
    if (is_same_graph(unconverted(node->operands[side]), unconverted(stride)) &&
        (!is_sum || !is_zero(parts[1 - side].rows)))
      parts[side] = {make_int64(1), zero};
    if (is_sum || is_zero(parts[side].rows)) continue;
    const ExprPtr factor = as_int64(node->operands[1 - side]);
    return {product(parts[side].rows, factor), product(parts[side].rest, factor)};
  }
  if (is_zero(parts[0].rows) && is_zero(parts[1].rows)) return whole;
  const auto join = [&](const ExprPtr& a, const ExprPtr& b) {
    return node->op == Op::Add || is_zero(b) ? sum(a, b) : make_op(Op::Sub, {a, b});
  };
  return {join(parts[0].rows, parts[1].rows), join(parts[0].rest, parts[1].rest)};
}

// Candidates for strides: the factors that do not vary, in the offsets that are not affine.
std::vector<ExprPtr> strides_in(const std::vector<ExprPtr>& offsets, const Changes& changes) {
  const AffineForms forms = changes.forms_in(offsets);
  std::vector<ExprPtr> strides;
  const std::function<void(const ExprPtr&, int)> visit = [&](const ExprPtr& expr, int depth) {
    const ExprPtr node = unconverted(expr);
    if (depth > kDeepestOffset || (node->op != Op::Add && node->op != Op::Sub && node->op != Op::Mul)) return;
    for (const ExprPtr& operand : node->operands) {
      const bool is_fixed_factor = node->op == Op::Mul && !forms.at(operand.get()).varies;
      const Op op = unconverted(operand)->op;
      if (is_fixed_factor && op != Op::Constant && op != Op::Mul) {
        strides.push_back(as_int64(unconverted(operand)));
      } else if (is_fixed_factor || !forms.at(operand.get()).is_affine) {
        visit(operand, depth + 1);
      }
    }
  };
  for (const ExprPtr& offset : offsets) {
    if (!forms.at(offset.get()).is_affine) visit(offset, 0);
  }
  return strides;
}

// A Bool: whether the array is short enough for an offset that was computed in fewer than 64 bits to be
// exact.
ExprPtr is_unambiguous(const Memory& memory, const ExprPtr& offset) {
  const bool is_narrow = std::ranges::any_of(in_evaluation_order({&offset, 1}), [](const ExprPtr& node) {
    return node->type.is_integer() && node->type.bits() < 64;
  });
  return is_narrow ? make_op(Op::Le, {length_of(memory), make_int64(INT32_MAX)}) : make_bool(true);
}

}  // namespace

Views::Views(const RegionTree& tree, RegionSpan regions, const Changes& changes)
    : tree_(tree), changes_(changes) {
  for_each_region(regions, [&](const Region& region) {
    for (const auto& [memory, subscripts, is_write] : accesses_of(region)) {
      if (subscripts.size() == 1 && !tree.memories[memory].is_resizable) {
        offsets_[memory].push_back(subscripts[0]);
      } else {
        extents_.emplace(memory, tree.memories[memory].extents);
      }
    }
  });
  for (const auto& [memory, offsets] : offsets_) {
    if (!extents_.contains(memory)) extents_[memory] = extents_from_products(tree.memories[memory], offsets);
  }
}

std::vector<ExprPtr> Views::extents_from_products(const Memory& memory, std::vector<ExprPtr> offsets) const {
  std::vector<ExprPtr> extents;
  ExprPtr rest = length_of(memory);
  while (extents.size() < kMostStrides) {
    const std::vector<ExprPtr> strides = strides_in(offsets, changes_);
    const auto stride = std::ranges::find_if(strides, [&](const ExprPtr& candidate) {
      return std::ranges::all_of(offsets, [&](const ExprPtr& offset) {
        return changes_.form_of(split(offset, candidate).rest).is_affine;
      });
    });
    if (stride == strides.end()) break;
    for (ExprPtr& offset : offsets) offset = split(offset, *stride).rows;
    extents.push_back(*stride);
    rest = make_op(Op::Div, {rest, *stride});
  }
  extents.push_back(rest);
  if (tree_.kernel.notation == Notation::C) std::ranges::reverse(extents);
  return extents;
}

std::optional<ViewedAccess> Views::access(size_t memory, const std::vector<ExprPtr>& subscripts) const {
  std::vector<ExprPtr> strides = extents(memory);
  if (subscripts.size() == strides.size()) return ViewedAccess{subscripts};
  const bool is_c = tree_.kernel.notation == Notation::C;
  if (is_c) std::ranges::reverse(strides);
  const auto is_long = [](const ExprPtr& extent) { return whole_number(extent) != 1; };
  ViewedAccess viewed;
  ExprPtr offset = subscripts[0];
  for (auto stride = strides.begin(); stride != strides.end(); ++stride) {
    Split parts{make_int64(0), offset};
    if (std::none_of(stride + 1, strides.end(), is_long)) {
      // The remaining extents are all 1, so the offset is this subscript.
    } else if (!is_long(*stride)) {
      std::swap(parts.rows, parts.rest);
    } else if ((*stride)->op == Op::Constant || !changes_.form_of(offset).varies) {
      parts = {make_op(Op::Div, {offset, *stride}), make_op(Op::Rem, {offset, *stride})};
    } else {
      parts = split(offset, *stride);
      if (is_zero(parts.rows)) return std::nullopt;
      viewed.condition = is_unambiguous(tree_.memories[memory], subscripts[0]);
    }
    viewed.subscripts.push_back(parts.rest);
    offset = parts.rows;
  }
  if (is_c) std::ranges::reverse(viewed.subscripts);
  return viewed;
}

std::optional<Views::OffsetCheck> Views::offset_check(const ExprPtr& failure) const {
  const ExprPtr comparison = failure->op == Op::Not ? failure->operands[0] : failure;
  if (comparison->op < Op::Lt || comparison->op > Op::Ge) return std::nullopt;
  const size_t side = changes_.form_of(comparison->operands[0]).varies ? 0 : 1;
  const ExprPtr& compared = comparison->operands[side];
  if (changes_.form_of(comparison->operands[1 - side]).varies || !is_wide(compared->type))
    return std::nullopt;
  const bool is_unsigned = compared->op == Op::Convert && compared->type == Kind::U64;
  const ExprPtr offset = as_int64(is_unsigned ? compared->operands[0] : compared);
  for (const auto& [memory, offsets] : offsets_) {
    if (std::ranges::none_of(offsets, [&](const ExprPtr& other) { return is_same_graph(other, offset); }))
      continue;
    const auto fails_at = [&](const ExprPtr& end) {
      std::vector<ExprPtr> operands = comparison->operands;
      operands[side] = make_conversion(Op::Saturate, compared->type, end);
      const ExprPtr holds = make_op(comparison->op, operands);
      return failure == comparison ? holds : make_op(Op::Not, {holds});
    };
    const ExprPtr last = sum(length_of(tree_.memories[memory]), make_int64(-1));
    return OffsetCheck{memory, offset, make_op(Op::Or, {fails_at(make_int64(0)), fails_at(last)})};
  }
  return std::nullopt;
}

}  // namespace kpnc::region_plan
