// From a Machine to hardware.
#pragma once

#include "model/circuit/circuit.hpp"
#include "model/machine/machine.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

// Throws UserError, at its line, for whatever has no hardware.
Circuit build_circuit(Machine machine, const CircuitOptions& options);

}  // namespace kpnc
