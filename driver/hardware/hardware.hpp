// Builds the hardware of a kernel: chooses between a network, a Machine and, under --budget, systolic arrays.
#pragma once

#include "driver/compilation.hpp"
#include "driver/hardware/request.hpp"
#include "model/circuit/circuit.hpp"

namespace kpnc {

// Prints nothing. Throws UserError for a kernel that has no hardware.
Circuit quiet_circuit_of(Compilation& compilation, const ParameterValues& sizes);
// Also adds the notes of design_notes.hpp, and prints all notes.
Circuit circuit_of(Compilation& compilation, const ParameterValues& sizes);

}  // namespace kpnc
