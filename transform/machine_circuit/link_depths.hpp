// Sizes the FIFOs between the sections of a machine.
#pragma once

#include "model/circuit/circuit.hpp"
#include "model/machine/machine.hpp"

namespace kpnc {

// For each link, a depth at which the sections cannot deadlock, and the slowest never stalls.
std::vector<int64_t> link_depths(const Machine& machine, std::span<const ProcessPart> sections);

}  // namespace kpnc
