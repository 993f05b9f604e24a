// What keeps regions from being one static nest, as far as their form tells.
#pragma once

#include "analysis/regions/effects.hpp"

namespace kpnc::region_plan {

// The first obstacle, worded to follow "line N".
std::optional<Note> obstacle_in(const RegionTree& tree, RegionSpan regions);

// The user's name for the memory, or `otherwise` if it has none.
std::string name_or(const Memory& memory, const std::string& otherwise);

}  // namespace kpnc::region_plan
