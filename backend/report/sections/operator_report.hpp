// The report's section on --operators: the matches taken and left, and the cycles saved.
#pragma once

#include "backend/report/report.hpp"

namespace kpnc {

ReportSection operator_section(const OperatorCover& cover);

}  // namespace kpnc
