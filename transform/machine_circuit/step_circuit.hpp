// The pipeline of one step of a section.
//
// A firing enters when its tokens are there, and when no firing ahead of it could still write what it reads
// or needs a RAM's port when it does. So stages never wait for each other, and all move together.
#pragma once

#include "transform/machine_circuit/firings.hpp"
#include "transform/machine_circuit/section_state.hpp"

namespace kpnc {

// What keeps firings apart.
struct Stall {
  int cycles;                    // From one to the next.
  std::optional<size_t> memory;  // Set if it holds only after a firing that writes this.
  Note cause;
};

struct StepCircuit {
  int depth = 0;
  double longest_delay = 0;
  Net starts_leaving;  // A firing that leaves the step has said so, and is not yet in the last stage.
  Net has_left;        // It is.
  std::vector<Stall> stalls;
};

struct StepPlace {
  size_t place;      // The scalar that holds the next place.
  Net is_current;    // Whether that lies in this step.
  Net may_enter;     // Whether the last step's pipeline is empty.
  int spare_cycles;  // That a firing may take at the rate, so that reads can share a port. 0 without a rate.
};

StepCircuit step_circuit(SectionState& state, const Firing& firing, const StepPlace& where);

}  // namespace kpnc
