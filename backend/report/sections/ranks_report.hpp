// The section of `kpnc analyze --ranks N`: what runs where, and what travels.
#pragma once

#include "backend/report/report.hpp"
#include "model/ranks/placement.hpp"
#include "model/ranks/rank_figures.hpp"
#include "model/ranks/split_plan.hpp"

namespace kpnc {

ReportSection ranks_section(const ranks::SplitPlan& plan, int count,
                            const std::optional<ranks::RankFigures>& figures);
ReportSection ranks_section(const ranks::Placement& placement, const ranks::RankFigures& figures);
// For a kernel that runs on rank 0.
ReportSection ranks_section(const Kernel& kernel, const Note& cause, int count);

}  // namespace kpnc
