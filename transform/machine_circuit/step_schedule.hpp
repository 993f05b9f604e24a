// Gives each access of a step its pipeline stage, and each read of a RAM its port.
#pragma once

#include "transform/machine_circuit/step_logic.hpp"

namespace kpnc {

// Drops the reads that nothing uses, and returns the number of the last stage. `place` and `spare_cycles` are
// those of StepPlace.
int schedule_step(SectionState& state, size_t place, int spare_cycles, StepLogic& logic, Pipeline& pipeline);

// The stages that it has chosen. That of a RAM's read is the one in which the data arrive.
int read_stage(const Pipeline& pipeline, const RamRead& read);
int read_stage(const Pipeline& pipeline, const ScalarAccesses& scalar);
int write_stage(const Pipeline& pipeline, const ScalarAccesses& scalar);
// A RAM has one write port, so a firing's writes come in successive stages, after its reads.
std::vector<int> write_stages(const Pipeline& pipeline, const RamAccesses& ram);

}  // namespace kpnc
