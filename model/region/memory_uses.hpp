// What a tree of regions does with each of its memories.
#pragma once

#include <vector>

#include "model/region/region_tree.hpp"

namespace kpnc {

struct MemoryUse {
  bool is_written = false;
  bool needs_start = false;  // The contents at the start of a call may be read or returned.
};

std::vector<MemoryUse> memory_uses(const RegionTree& tree);

}  // namespace kpnc
