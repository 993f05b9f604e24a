// What --budget chose, how well it uses its multipliers, and what more would buy.
#pragma once

#include "backend/report/report.hpp"
#include "model/circuit/circuit.hpp"

namespace kpnc {

// The circuit has a budget.
ReportSection budget_section(const Circuit& circuit);

}  // namespace kpnc
