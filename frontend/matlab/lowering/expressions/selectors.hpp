// Evaluates the subscripts of x(...) and c{...}.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// One selector for each subscript of the node. `shape` is that of the array, and gives `end` its value.
std::vector<Selector> evaluate_selectors(CallFrame& frame, const Node& application, const Shape& shape);

// Whether the node is a call of the built-in find with one argument.
bool is_plain_find(CallFrame& frame, const Node& node);

}  // namespace kpnc::matlab
