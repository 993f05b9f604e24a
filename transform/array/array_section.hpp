// Turns a stage that is a systolic array into a section of a Machine.
#pragma once

#include "transform/array/crossings.hpp"

namespace kpnc::array_plan {

void write_array_section(machine_plan::Draft& draft, Machine& machine, const Crossings& crossings,
                         const StageGraph& graph, size_t number, const Placement& placement);

}  // namespace kpnc::array_plan
