// How the mpi target maps a kernel to ranks.
#pragma once

#include "backend/report/report.hpp"
#include "driver/compilation.hpp"
#include "model/ranks/placement.hpp"

namespace kpnc {

ranks::Placement placement_of(Compilation& compilation);

// Why a tree of regions is not split.
Note why_on_one_rank(const RegionTree& tree);

// For `analyze`. There is none without --ranks or --place.
std::vector<ReportSection> rank_sections(Compilation& compilation);

}  // namespace kpnc
