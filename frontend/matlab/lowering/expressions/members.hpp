// Reads the members of structs and cell arrays: s.x, s.(name) and c{k}.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// Whether the node has a field or braces that have to be evaluated. "s.x" has not, if it is in the scope.
bool is_part_of_value(const CallFrame& frame, const Node& node);
// The values of such a node. c{:} gives several, and so does s.x for an array of structs.
Values evaluate_members(CallFrame& frame, const Node& node);

// The variable that the node stands for, if there is one: "c{2}" for c{k} when k is 2.
std::optional<std::string> member_name(CallFrame& frame, const Node& node);
// The name that follows the dot in s.x or s.(name).
std::string field_name(CallFrame& frame, const Node& node);
// Turns the Name "a.b" into the Field b of a.
Node as_field(const Node& name);

// Whether the member is there, as isfield tells.
Condition has_member(CallFrame& frame, const std::string& name);
// isfield(s, name), isempty(s) and isstruct(s) of one struct, which must not read its fields: some may have
// no value. Nothing for any other call.
std::optional<Tensor> ask_of_struct(CallFrame& frame, const Node& call);
// Whether "try, a = s.x; catch" takes its first branch. True unless s.x is a field that may be missing.
Condition can_read(CallFrame& frame, const std::string& name);

// Refuses braces on a value that is not a cell array. The name may be empty.
[[noreturn]] void refuse_braces(const std::string& name, const Tensor& value);

}  // namespace kpnc::matlab
