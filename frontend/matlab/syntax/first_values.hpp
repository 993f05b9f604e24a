// Finds the persistent variables that surely have a value wherever they are read, other than by isempty. That
// is so after "if isempty(a), a = zeros(1, 8); end", and a then has one fixed size.
#pragma once

#include "frontend/matlab/syntax/syntax.hpp"

namespace kpnc::matlab {

// Sets Routine::set_when_read and Command::first_assigned. Jumps must have been replaced by flags.
void find_first_values(Routine& routine);

// The variables that cannot be empty if the test has this outcome: a, if isempty(a) is false.
Names shown_to_be_set(const Node& test, bool outcome);

// The variable of "isempty(name)". Empty for any other node.
std::string tested_for_emptiness(const Node& node);

}  // namespace kpnc::matlab
