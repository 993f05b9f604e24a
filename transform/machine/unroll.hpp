// Unrolls loops no further than the rate needs, or as far as the user's pragmas say.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// Aims for at most `firings` pipeline iterations a frame in each outermost loop nest. Loops that data end may
// prevent that.
void unroll_loops(Draft& draft, std::optional<int64_t> firings);

}  // namespace kpnc::machine_plan
