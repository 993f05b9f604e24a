// Which expressions of a region look affine. It takes no isl, and no notice of wrapping.
#pragma once

#include <unordered_map>

#include "analysis/regions/effects.hpp"

namespace kpnc::region_plan {

// No parameter or constant of a nest is larger, so that isl's expressions of them cannot overflow.
constexpr int64_t kLargestParameter = int64_t{1} << 40;

struct AffineForm {
  bool varies = false;        // It reads something that the regions change, or makes a call.
  bool follows_rule = false;  // It is an affine operation on operands that are affine.
  bool is_affine = false;     // That, or a counter, or an integer or Bool that can be a parameter.
};

using AffineForms = std::unordered_map<const Expr*, AffineForm>;

// What some regions change.
struct Changes {
  Changes() = default;
  Changes(const RegionTree& tree, RegionSpan regions);

  AffineForms forms_in(std::span<const ExprPtr> roots) const;
  AffineForm form_of(const ExprPtr& expr) const { return forms_in({&expr, 1}).at(expr.get()); }

  MemorySet written;
  MemorySet counters;  // Those of the written that are.
};

// Of a constant that is whole and no larger than a parameter.
std::optional<int64_t> whole_number(const ExprPtr& expr);

// Conditions of which at least one holds exactly where this one does.
std::vector<ExprPtr> alternatives_of(const ExprPtr& condition);

}  // namespace kpnc::region_plan
