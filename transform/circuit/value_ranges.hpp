// Range analysis of a network's tokens, so that channels and operators are no wider than they need be.
#pragma once

#include <vector>

#include "model/network/network.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// The range of Process::indices[index] over the process's firings.
Range range_of_index(const Process& process, size_t index, const ParameterValues& sizes);

// A format for each channel. Throws UserError for an operation without hardware.
std::vector<Format> channel_formats(const Network& network, const CircuitOptions& options);

}  // namespace kpnc
