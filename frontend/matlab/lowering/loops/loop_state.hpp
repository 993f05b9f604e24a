// Lowers a loop that is not unrolled.
#pragma once

#include "frontend/matlab/lowering/loops/loop.hpp"

namespace kpnc::matlab {

// Emits a loop with one copy of the body. Without a range it is a while loop on data.
void lower_body_once(OpenLoop& loop, const std::optional<Progression>& range);

}  // namespace kpnc::matlab
