// Chooses between registers and a RAM for each array of a section.
#pragma once

#include "transform/machine/array_use.hpp"

namespace kpnc::machine_plan {

// Whether the array is short, or is used in more places at once than a RAM has ports.
bool suits_registers(const Draft& draft, size_t array, const ArrayUse& use, const SectionCounts& counts);

// Scalar replacement: turns each element into a scalar, for the `chosen` arrays and for those that suit
// registers, except the `shared` ones, which are buffers. An AXI4-Lite argument stays an array, but a read
// with few possible offsets becomes a multiplexer over constant offsets.
void put_in_registers(Draft& draft, Regions& frame, const MemorySet& chosen, const MemorySet& shared);

}  // namespace kpnc::machine_plan
