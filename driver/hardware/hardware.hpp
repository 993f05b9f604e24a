// What the commands that make hardware share.
#pragma once

#include "driver/compilation.hpp"
#include "model/circuit/circuit.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

CircuitOptions circuit_options(const Options& options, const ParameterValues& sizes);

Circuit quiet_circuit_of(Compilation& compilation, const ParameterValues& sizes);
// Prints its notes too.
Circuit circuit_of(Compilation& compilation, const ParameterValues& sizes);

}  // namespace kpnc
