// What one firing of a step does: its instructions as expression graphs, with no jump left in them.
//
// A firing starts at a place and ends at the next backward jump, or where it leaves the step. Its graphs read
// scalars and arrays as they were at its start. Op::Operand k is lane k of the machine's links, taken in
// turn.
#pragma once

#include "transform/machine_circuit/instructions.hpp"

namespace kpnc {

struct Effect {
  size_t target;  // A memory or a link.
  ExprPtr when;
  std::vector<ExprPtr> values;  // Of an array: the offset, then the element.
  Note note;                    // Its place in the file, and the message of a check.
};

struct Firing {
  size_t first_place = 0, last_place = 0;
  std::vector<Effect> scalars, stores, takes, gives, checks;
  ExprPtr leaves;  // Whether the next place lies in another step.
};

// The scalar `place` holds the number of the next place.
std::vector<Firing> firings_of(const Machine& machine, const InstructionList& list, size_t place);

size_t first_lane(const Machine& machine, size_t link);

}  // namespace kpnc
