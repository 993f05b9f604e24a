// The report's sections on --delay and --deadline.
#pragma once

#include <vector>

#include "backend/report/report.hpp"

namespace kpnc {

// The costs, with a plot of time against size, and then each nest as it is emitted. None without a plan.
std::vector<ReportSection> deadline_sections(const Network& network);

}  // namespace kpnc
