// Turns a streaming stage into a section of a Machine. Such a section serves the ports, and fills and empties
// the banks of the systolic arrays.
#pragma once

#include "transform/array/crossings.hpp"

namespace kpnc::array_plan {

// `registers` are the arguments, in Kernel::arrays, that AXI4-Lite sets.
void write_stream_section(machine_plan::Draft& draft, Machine& machine, const Crossings& crossings,
                          const Stage& stage, size_t number, const std::set<size_t>& registers);

}  // namespace kpnc::array_plan
