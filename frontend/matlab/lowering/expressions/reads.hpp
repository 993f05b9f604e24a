// Reads a variable, with the checks and messages for one that may have no value.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// For a Name that CallFrame::is_variable admits. Refuses a variable that has no value on any path.
Tensor read_variable(CallFrame& frame, const Node& name, bool is_subscripted);
// For a variable in the scope. The run stops where a branch on data has left it without a value.
Tensor read_assigned(CallFrame& frame, const std::string& name);
// As read_assigned, and every member of a struct or a cell array must have a value too.
Tensor read_whole(CallFrame& frame, const std::string& name);

// The dataflow analysis reports most reads of an unassigned Array, so those need fewer checks. It never sees
// a Whole struct or cell array.
enum class Strictness : uint8_t { Array, Whole };
// Requires that the variable has a value.
void check_is_there(CallFrame& frame, const std::string& name, Strictness strictness);

}  // namespace kpnc::matlab
