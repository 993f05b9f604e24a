// A systolic array as loops, for HLS: the time loops outside, and inside them the loops over the processing
// elements, which HLS unrolls.
//
// The skews and idle cycles are left to the HLS tool. Each buffer is addressed as if it held one frame.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::array_plan {

// Sets the array's `position_counters` and `partitions`.
Regions array_loops(machine_plan::Draft& draft, const Machine& machine, ProcessorArray& array,
                    const Location& location);

}  // namespace kpnc::array_plan
