// If-conversion: turns the instructions of each step into predicated expression graphs, with no jump left.
// instructions.hpp says what steps and places are.
//
// A firing is one trip through the step's pipeline. It starts at a place, and ends at the next backward jump
// or where it leaves the step. Its graphs read scalars and arrays as they were at its start. Op::Operand
// counts through the lanes of all the machine's links; see first_lane.
#pragma once

#include "transform/machine_circuit/instructions.hpp"

namespace kpnc {

// A write, a transfer on a link or a failed check, which takes place if `when` holds.
struct Effect {
  size_t target;  // A memory or a link.
  ExprPtr when;
  std::vector<ExprPtr> values;  // For a store to an array: the offset, then the element.
  Note note;                    // Its source location, and the message of a check.
};

struct Firing {
  // The numbers of the step's first and last place.
  size_t first_place = 0, last_place = 0;
  std::vector<Effect> scalars, stores, takes, gives, checks;
  ExprPtr leaves;  // Whether the next place lies in another step.
};

// One for each step. The scalar `place` is the program counter: it holds the number of the next place.
std::vector<Firing> firings_of(const Machine& machine, const InstructionList& list, size_t place);

// The number of the Op::Operand for lane 0 of the link.
size_t first_lane(const Machine& machine, size_t link);

}  // namespace kpnc
