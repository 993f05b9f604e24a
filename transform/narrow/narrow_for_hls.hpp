// Gives HLS C++ the widths that the Verilog has: in its arithmetic, channels, memories and counters.
#pragma once

#include "model/machine/machine.hpp"
#include "model/network/hls_storage.hpp"
#include "model/network/network.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

// Both functions rewrite the arithmetic in place, and keep every value's type and bits.

// If the network has an operation that the Verilog lacks, only its counters are narrowed.
HlsStorage narrow_for_hls(Network& network, const CircuitOptions& options);
// `channels` are those of the machine's Circuit.
HlsStorage narrow_for_hls(Machine& machine, const std::vector<ChannelPart>& channels);

}  // namespace kpnc
