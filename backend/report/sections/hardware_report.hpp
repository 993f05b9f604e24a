// What each part of a circuit takes, and which of them sets its pace.
#pragma once

#include "backend/report/report.hpp"
#include "model/circuit/circuit.hpp"

namespace kpnc {

std::vector<ReportSection> hardware_sections(const Circuit& circuit);

}  // namespace kpnc
