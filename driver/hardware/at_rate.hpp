// Builds a network or a Machine, and holds the design to --rate.
//
// Both functions throw UserError, with the line in the way and the best rate, if the design is too slow.
#pragma once

#include "driver/hardware/request.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// Derives the network first. The notes that this adds to the program's go to the circuit.
Circuit network_at_rate(const DesignRequest& request, Program program);

Circuit machine_at_rate(const DesignRequest& request, const RegionTree& tree);

}  // namespace kpnc
