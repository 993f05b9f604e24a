// The latencies and channel depths of the hardware, for the SystemC model of a network.
#pragma once

#include "model/network/network.hpp"
#include "model/network/process_timing.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

// Times the circuit that build_circuit would make, with two differences: `options.latencies` applies to every
// operation and function, and an operation without hardware takes no cycle and is listed instead of refused.
NetworkTiming hardware_timing(const Network& network, CircuitOptions options);

}  // namespace kpnc
