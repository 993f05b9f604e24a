// Assignment to a target with any mix of fields, braces and subscripts, such as s(2).c{3}(k) = v.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

void assign_member(CallFrame& frame, const Node& target, const Tensor& value);

// Creates or grows the structs and cell arrays on the way to the target, and returns its variable's name.
std::string make_member(CallFrame& frame, const Node& target);

// The same targets, but [c{1:2}] = ... becomes [c{1}, c{2}] = ...
std::vector<Node> listed_targets(CallFrame& frame, const std::vector<Node>& targets);

}  // namespace kpnc::matlab
