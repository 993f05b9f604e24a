// Statements that only print, plot or time are dropped, and so is whatever is computed from their results:
// t = toc; u = 2 * t; disp(u). CallFrame::dropped has the variables that they leave without a value.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

bool is_dropped_function(const std::string& name);

// A function such as hist plots if it is a Statement by itself, and computes if its Value is used.
enum class Use : uint8_t { Value, Statement };
// Whether the expression calls a dropped function or reads a dropped variable. Each such call gets a note.
bool has_no_effect(CallFrame& frame, const Node& node, Use use);
// Whether an `if` tests a dropped value, and has nothing but dropped statements in its branches.
bool only_reports(CallFrame& frame, const Command& branch);

// Drops the expression. Refuses it if it calls a function with state, since later results would change.
void leave_out(CallFrame& frame, const Node& node);
// Drops the statement in the same way, and with it the variables that it assigns.
void leave_out(CallFrame& frame, const Command& command);

}  // namespace kpnc::matlab
