// Boxes of subscripts around the elements that some firings touch. Ranks send whole boxes.
#pragma once

#include <vector>

#include "model/ranks/split_plan.hpp"

namespace kpnc::ranks {

// Sets of elements of one array. There must be at least one.
using Footprints = std::vector<isl::set>;

Box box_around(const Footprints& footprints);
// The same, with a Box::when that is false where all the sets are sure to be empty.
Box guarded_box_around(const Footprints& footprints, const isl::set& context);

// The box for a block that has `lines` more lines at both ends: kLow - lines .. kHigh + lines.
Box for_wider_block(Box box, const IndexExpr& lines);

}  // namespace kpnc::ranks
