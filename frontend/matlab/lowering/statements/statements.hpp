// Lowers a block of statements, by handing each to the code for its kind.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// A UserError without a location gets that of the statement that threw it.
void execute(CallFrame& frame, const Block& block);

}  // namespace kpnc::matlab
