// Delinearisation: views a flat array as having several dimensions, so that an offset such as i*m + j becomes
// two affine subscripts.
#pragma once

#include <map>

#include "transform/region/affine_form.hpp"

namespace kpnc::region_plan {

struct ViewedAccess {
  std::vector<ExprPtr> subscripts;  // One for each extent of the view.
  // If set, the subscripts name the original element only where this holds and each lies below its extent.
  ExprPtr condition;
};

class Views {
 public:
  Views(const RegionTree& tree, RegionSpan regions, const Changes& changes);

  // The view may end before the memory does.
  const std::vector<ExprPtr>& extents(size_t memory) const { return extents_.at(memory); }
  // Nothing if the access is an offset that cannot be split into the view's subscripts.
  std::optional<ViewedAccess> access(size_t memory, const std::vector<ExprPtr>& subscripts) const;

  // A failing condition that compares one of the regions' offsets with a bound. If the offset lies inside the
  // view, it can fail only if `at_either_end` holds: the same condition at the first or last element, which
  // does not vary.
  struct OffsetCheck {
    size_t memory;
    ExprPtr offset;
    ExprPtr at_either_end;
  };
  std::optional<OffsetCheck> offset_check(const ExprPtr& failure) const;

 private:
  std::vector<ExprPtr> extents_from_products(const Memory& memory, std::vector<ExprPtr> offsets) const;

  const RegionTree& tree_;
  const Changes& changes_;
  std::map<size_t, std::vector<ExprPtr>> offsets_;
  std::map<size_t, std::vector<ExprPtr>> extents_;
};

}  // namespace kpnc::region_plan
