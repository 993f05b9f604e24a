// Gives each array a fixed length and one subscript, in the order in which it streams.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// By memory, for arguments and results.
using Orders = std::map<size_t, StreamOrder>;

void fix_sizes(RegionTree& tree, const ParameterValues& sizes);

// Every array takes the order that is pinned for it, or else that of the pinned arguments or the user's
// loops. Loops over whole arrays follow it. Throws UserError for an array whose size has no bound.
Orders lay_out_arrays(Draft& draft, const std::map<std::string, StreamOrder>& pinned);

}  // namespace kpnc::machine_plan
