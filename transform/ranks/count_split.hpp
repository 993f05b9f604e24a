// Goes through a SplitPlan as the ranks would, and counts their operations, messages and memory.
#pragma once

#include "model/ranks/rank_figures.hpp"
#include "model/ranks/split_plan.hpp"

namespace kpnc::ranks {

// Counts at the plan's own sizes. Nothing if that would take long.
std::optional<RankFigures> figures_of(const SplitPlan& plan, int ranks,
                                      const std::map<std::string, size_t>& opaque_sizes);

}  // namespace kpnc::ranks
