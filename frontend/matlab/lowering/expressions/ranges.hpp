// Ranges whose ends depend on data, in a tree of regions. A range that starts at a whole number becomes a
// Progression, whose elements are affine in a counter. Any other is computed in floating point, and each
// element that is used as a subscript has to be checked.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// Whether the node is a:b or a:step:b.
bool is_range(const Node& node);

enum class RangeUse : uint8_t {
  Subscript,           // x(a:b)
  LoopOverSubscripts,  // for k = a:b, where the body has x(k). As in a subscript, `a` has to be whole.
  Loop,                // Any other for loop.
};

// The frame's target must be a RegionTarget.
Tensor evaluate_range(CallFrame& frame, const Node& node, RangeUse use);

}  // namespace kpnc::matlab
