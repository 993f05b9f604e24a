// What the syntax alone tells of a routine's control flow.
#pragma once

#include <functional>

#include "frontend/matlab/syntax/syntax.hpp"

namespace kpnc::matlab {

// Replaces break, continue and return by flags that guard the statements they skip, so that every statement
// has one exit. Then finds which variables each statement assigns, and which of those are live after it.
void prepare_flow(Routine& routine);

// Looks inside loops and branches too.
bool has_command(const Block& block, const std::function<bool(const Command&)>& is_wanted);

// The names that the expression mentions, other than the parameters of its anonymous functions.
Names names_in(const Node& node);

// The variables that are subscripts of the arrays that `is_array` admits, as k is in x(k) and x(k + 1). Code
// under an `if` counts only if `in_branches` is set.
Names names_in_subscripts(const Block& block, const std::function<bool(const std::string&)>& is_array,
                          bool in_branches);

// Whether a variable that changes in the loop chooses among cells, fields or structs, as in c{k}. `is_list`
// admits the variables that are cell arrays or arrays of structs.
bool picks_members(const Command& loop, const std::function<bool(const std::string&)>& is_list);

// Whether the sets have a name in common. "s.x" and "s" count as the same.
bool shares_a_name(const Names& a, const Names& b);
bool is_same_syntax(const Node& a, const Node& b);

// The variable of "a" or "a(i)". Empty for '~'.
std::string variable_of(const Node& target);

}  // namespace kpnc::matlab
