// Pointer expressions, and the addresses of what can be assigned.
#pragma once

#include "frontend/c/regions/region_walk.hpp"

namespace kpnc::c_source {

// The address of a variable, an element or a member, or of a struct's value.
Pointer lower_place(RegionWalk& walk, const Node& node);
Pointer lower_pointer(RegionWalk& walk, const Node& node);
// For an expression that is converted to the pointer type, under any casts. The rows of the result mean
// nothing: the caller sets its own, or needs none.
Pointer pointer_as(RegionWalk& walk, const CType& type, const Node& node);
// from + steps, or from - steps.
Pointer moved(const RegionWalk& walk, const Pointer& from, Op op, const ExprPtr& steps);

// A pointer of the caller's is assumed not to be null.
ExprPtr is_not_null(RegionWalk& walk, const Node& node);
// A comparison of two pointers, or their difference.
ExprPtr relate_pointers(RegionWalk& walk, const Node& node);

}  // namespace kpnc::c_source
