// Values, conditions and assignments, as expressions over the tree's memories.
//
// An expression reads memory when it is used, and not when it is built. So a value that must survive a later
// side effect, as the left side of `x + f(&x)` must, is first copied to a temporary by `kept`.
#pragma once

#include "frontend/c/regions/region_walk.hpp"

namespace kpnc::c_source {

// For a number, a pointer or a struct.
Operand lower_operand(RegionWalk& walk, const Node& node);
// Likewise, and the side effects of `later` will not change the value.
Operand lower_before(RegionWalk& walk, const Node& node, const Node& later);
Operand kept(RegionWalk& walk, const Operand& operand, const Location& location);

// For a number.
ExprPtr lower_value(RegionWalk& walk, const Node& node);
// The Bool of any expression that stands as a test.
ExprPtr lower_truth(RegionWalk& walk, const Node& node);
// For ?:.
Operand lower_choice(RegionWalk& walk, const Node& node);
// The result means something only if it `is_wanted`.
Operand lower_assignment(RegionWalk& walk, const Node& node, bool is_wanted);

Operand load_operand(RegionWalk& walk, const Pointer& place, const CType& type, const Location& location);
void store_operand(RegionWalk& walk, const Pointer& place, const Operand& operand, const CType& type,
                   const Location& location);

}  // namespace kpnc::c_source
