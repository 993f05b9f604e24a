// A section's regions as one list, with jumps, cut into the steps that each get a pipeline.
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
  // Where each step starts. A step holds one innermost loop, and as much of the code round it as is regular.
  std::vector<size_t> cuts;
  // The positions at which a firing may start, each with the scalars that are live there.
  std::map<size_t, std::set<size_t>> places;
};

// Adds scalars to the machine, for the bounds of loops.
InstructionList instructions_of(Machine& machine, const Section& section);

}  // namespace kpnc
