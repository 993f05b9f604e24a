// Operators, and the conditions of if and while.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// For a Node::Kind::Operator.
Values evaluate_operator(CallFrame& frame, const Node& node);

// The truth of the expression, with the short circuits of && and ||. `is_tested` says that it stands
// directly under `if` or `while`, where & and | also short-circuit after a scalar.
Condition evaluate_condition(CallFrame& frame, const Node& node, bool is_tested);

}  // namespace kpnc::matlab
