// Sizes the FIFOs between the sections of a machine.
#pragma once

#include "model/circuit/circuit.hpp"
#include "model/machine/machine.hpp"

namespace kpnc {

// For each link, enough that the sections cannot deadlock, and that the slowest never has to wait.
std::vector<int64_t> link_depths(const Machine& machine, std::span<const ProcessPart> sections);

}  // namespace kpnc
