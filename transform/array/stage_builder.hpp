// Joins the nodes of each stage into one expression graph.
#pragma once

#include "transform/array/groups.hpp"
#include "transform/array/stages.hpp"

namespace kpnc::array_plan {

// The value ranges, and the keys and frames of each Input, are left for the caller to set.
std::vector<Stage> build_stages(const Prdg& graph, const std::vector<StageNodes>& groups);

}  // namespace kpnc::array_plan
