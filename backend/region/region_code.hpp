// A tree of regions as C for runtime/kpnc_regions.h, behind the functions of backend/pthread/interface.hpp.
#pragma once

#include "backend/pthread/interface.hpp"
#include "model/region/region_plan.hpp"

namespace kpnc::pthread {

GeneratedFiles region_code(const RegionPlan& plan, const CodeOptions& options);

// The Fail and Warn regions. kpnc_run::failure numbers them after the failures of the kernel's functions.
std::vector<const Region*> failing_regions(const RegionTree& tree);

}  // namespace kpnc::pthread
