// Counts period, cycles and code size on the nests that the targets get.
#pragma once

#include "analysis/timing/process_timing.hpp"
#include "model/network/deadline_plan.hpp"

namespace kpnc {

// Fills in the plan's costs by counting on the final graph. Nothing is taken from the search's forecast.
DeadlinePlan count_costs(const Prdg& graph, DeadlinePlan plan, const OperationDelays& delays);

}  // namespace kpnc
