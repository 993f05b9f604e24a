// Flattens each array to a fixed length and one subscript, in the order in which it streams.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// By memory.
using Orders = std::map<size_t, StreamOrder>;

// Replaces the symbolic sizes by their values.
void fix_sizes(RegionTree& tree, const ParameterValues& sizes);

// An array takes its own order from --order (`pinned`). Otherwise it takes that of the first pinned matrix,
// or the order in which the user's loops walk. The loops of whole-array statements are interchanged to match.
// Throws UserError for an array whose size has no bound.
Orders lay_out_arrays(Draft& draft, const std::map<std::string, StreamOrder>& pinned);

}  // namespace kpnc::machine_plan
