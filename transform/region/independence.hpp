// Whether the iterations of a For may run at the same time.
#pragma once

#include <variant>

#include "analysis/regions/effects.hpp"

namespace kpnc::region_plan {

struct Independence {
  std::vector<size_t> private_memories;
  ExprPtr guard;  // A Bool, for before the loop. The iterations are independent where it holds.
};

// Returns the Independence, or a Note on what prevents it, worded to follow "line N". `live` is what is live
// after an iteration.
std::variant<Independence, Note> find_independence(const RegionTree& tree, const Region& loop,
                                                   const MemorySet& live);

}  // namespace kpnc::region_plan
