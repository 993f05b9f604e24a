// The pipeline of one step of a section: its valid bits, its connections to registers, RAMs and links, and
// its interlocks.
//
// All hazards are resolved at the entry. A firing enters when its tokens are there, no firing ahead of it may
// still write what it reads, and none needs a RAM port in the same cycle. So no stage waits for another, and
// all move together.
#pragma once

#include "transform/machine_circuit/firings.hpp"
#include "transform/machine_circuit/section_state.hpp"

namespace kpnc {

// A hazard that raises the initiation interval.
struct Stall {
  int cycles;                    // The interval that it enforces.
  std::optional<size_t> memory;  // Set if it applies only after a firing that writes this memory.
  Note cause;
};

struct StepCircuit {
  // The number of the last stage.
  int depth = 0;
  double longest_delay = 0;
  // A firing is writing a place of another step to the program counter, and has stages to go.
  Net starts_leaving;
  Net has_left;  // That firing is in the last stage, so the next step may start.
  std::vector<Stall> stalls;
};

// How a step fits into its section's state machine.
struct StepPlace {
  size_t place;    // The program counter: the scalar that holds the next place.
  Net is_current;  // Whether that place lies in this step.
  Net may_enter;   // Whether the previous step's pipeline has drained.
  // The interval that --rate allows, within which reads can share a RAM port. 0 without a rate.
  int spare_cycles;
};

StepCircuit step_circuit(SectionState& state, const Firing& firing, const StepPlace& where);

}  // namespace kpnc
