// From a network to hardware.
#pragma once

#include "model/circuit/circuit.hpp"
#include "model/network/network.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

// Finds the width of each channel, pipelines the processes, deepens the channels to cover those pipelines,
// and joins all under a top module. Throws UserError, at its line, for whatever has no hardware.
Circuit build_circuit(const Network& network, const CircuitOptions& options);

// Wraps the module in a register on each port, so that its clock rate does not depend on the pin placement.
// That breaks the handshakes, so it is only for timing analysis.
Module with_registered_ports(const Module& module);

}  // namespace kpnc
