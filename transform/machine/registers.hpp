// Chooses between registers and a RAM for each array of a section.
#pragma once

#include "transform/machine/array_use.hpp"

namespace kpnc::machine_plan {

// Whether the array is short, or is used in more places at once than a RAM has ports.
bool suits_registers(const Draft& draft, size_t array, const ArrayUse& use, const SectionCounts& counts);

// Gives each element of those arrays, and of the `chosen` ones, a scalar. Arguments that AXI4-Lite sets stay
// arrays, whose offsets become constants where that is cheap.
void put_in_registers(Draft& draft, Regions& frame, const MemorySet& chosen, const MemorySet& shared);

}  // namespace kpnc::machine_plan
