// Orders a network's processes for HLS, and finds its cycles and bridges.
#pragma once

#include "model/network/dataflow_region.hpp"
#include "model/network/network.hpp"

namespace kpnc {

DataflowRegion dataflow_region(const Network& network);

}  // namespace kpnc
