// A systolic array as hardware: its processing elements, the delay lines between them, and the RAM banks at
// its edges.
//
// Nothing in it stalls. It starts a frame only when all its banks are ready, and runs to the end.
#pragma once

#include "model/machine/machine.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

// Roughly, a frame's overhead in cycles: for the address pipeline, the RAM reads and the start of the next
// frame.
constexpr int64_t kUsualTurnaround = 10;

ProcessPart array_part(const Machine& machine, size_t section, const CircuitOptions& options);

}  // namespace kpnc
