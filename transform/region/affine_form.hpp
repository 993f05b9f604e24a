// Which expressions of a region look affine. A quick test on their form, without isl, which ignores overflow.
#pragma once

#include <unordered_map>

#include "analysis/regions/effects.hpp"

namespace kpnc::region_plan {

// No parameter or constant of a nest is larger, so that isl's expressions of them cannot overflow.
constexpr int64_t kLargestParameter = int64_t{1} << 40;

struct AffineForm {
  bool varies = false;  // It reads something that the regions change, or makes a call.
  // It is an affine operation, such as a sum or a product with a constant, on affine operands.
  bool follows_rule = false;
  // It follows a rule, or is a counter, or is an integer or Bool that does not vary and so can be a
  // parameter.
  bool is_affine = false;
};

using AffineForms = std::unordered_map<const Expr*, AffineForm>;

// What some regions change.
struct Changes {
  Changes() = default;
  Changes(const RegionTree& tree, RegionSpan regions);

  AffineForms forms_in(std::span<const ExprPtr> roots) const;
  AffineForm form_of(const ExprPtr& expr) const { return forms_in({&expr, 1}).at(expr.get()); }

  MemorySet written;
  MemorySet counters;  // The loop counters among `written`.
};

// The value of a constant that is a whole number, up to kLargestParameter in magnitude.
std::optional<int64_t> whole_number(const ExprPtr& expr);

// Splits a condition at its top-level ORs: it holds exactly where at least one of the results does.
std::vector<ExprPtr> alternatives_of(const ExprPtr& condition);

}  // namespace kpnc::region_plan
