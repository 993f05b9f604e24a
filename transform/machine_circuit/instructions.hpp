// Flattens a section's regions into a list of instructions with jumps, and cuts that into "steps".
//
// Each step gets a pipeline of its own, and only one step runs at a time. A "place" is a state of the
// section's state machine: a position in the list at which a firing can start.
#pragma once

#include <set>

#include "model/machine/machine.hpp"

namespace kpnc {

struct Instruction {
  std::optional<Region> region;  // An Assign, Take, Give or Fail. Without one, it is a jump.
  ExprPtr condition;
  size_t target = 0;  // A position in the list, or its length for the end.
};

struct InstructionList {
  std::vector<Instruction> instructions;
  // The position at which each step starts. A step holds one innermost loop. It also holds the code around
  // that loop, unless data steer the section.
  std::vector<size_t> cuts;
  // The places, each with the scalars that are live there.
  std::map<size_t, std::set<size_t>> places;
};

// Adds scalars to the machine, for the bounds of loops.
InstructionList instructions_of(Machine& machine, const Section& section);

}  // namespace kpnc
