// Constructs that are rewritten into plain variables and assignments as they are parsed.
#pragma once

#include "frontend/matlab/syntax/syntax.hpp"

namespace kpnc::matlab {

// An operator that tells whether a field exists. Its operand is a Text with the whole path, such as "s.x".
constexpr const char* kHasFieldOperator = "internal_has_field";

// Appends the statement. "a || f()" and "a && f()" become ifs, since f may stop the run.
void append_expanded(Block& block, Command command);

// Appends a try statement. An error always ends the run, so the handler is left out. The one exception is
// "try, a = s.x; catch ...", which becomes a test of whether s has that field.
void append_try(Block& block, Block attempt, Block handler);

// Whether a variable exists may depend on data. So a variable gets an existence_flag if `exist` asks for it,
// or if it may be read without a value. Each assignment sets the flag, and `clear` resets it.
void add_existence_flags(Routine& routine);

}  // namespace kpnc::matlab
