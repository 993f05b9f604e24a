// Evaluates an expression to a Tensor. That is a formula for each element, so most expressions emit no code
// until their value is stored.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

Tensor evaluate(CallFrame& frame, const Node& node);
// As [a, b] = node, with `count` targets. The expression may give more values than that, or fewer.
Values evaluate_many(CallFrame& frame, const Node& node, size_t count);
// As an argument or an element in brackets, where c{:} and s.x give any number of values.
Values evaluate_list(CallFrame& frame, const Node& node);
// The arguments of f(a, b).
Values evaluate_arguments(CallFrame& frame, const Node& application);

}  // namespace kpnc::matlab
