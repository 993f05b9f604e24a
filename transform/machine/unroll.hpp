// Unrolls loops no further than the rate needs, or as far as the user's pragmas say.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// Each outermost loop is to make at most `firings` in a frame, where the data leave that possible.
void unroll_loops(Draft& draft, std::optional<int64_t> firings);

}  // namespace kpnc::machine_plan
