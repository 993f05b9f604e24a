// Finds what the tokens of each channel can be, so that channels and operators are no wider than they need.
#pragma once

#include <vector>

#include "model/network/network.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// The values that the index takes where it is defined.
Range range_of_index(const Process& process, size_t index, const ParameterValues& sizes);

// A format for each channel. Throws UserError for an operation without hardware.
std::vector<Format> channel_formats(const Network& network, const CircuitOptions& options);

}  // namespace kpnc
