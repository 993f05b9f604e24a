// What the commands that make hardware share.
#pragma once

#include "driver/compilation.hpp"
#include "driver/hardware/request.hpp"
#include "model/circuit/circuit.hpp"

namespace kpnc {

Circuit quiet_circuit_of(Compilation& compilation, const ParameterValues& sizes);
// Prints its notes too.
Circuit circuit_of(Compilation& compilation, const ParameterValues& sizes);

}  // namespace kpnc
