// Puts the lowered parts of a C loop together: as a For if it has a bounded counter, or else as a Repeat.
#pragma once

#include "frontend/c/regions/region_edits.hpp"
#include "frontend/c/regions/state/code.hpp"

namespace kpnc::c_source {

struct LoopParts {
  Location location;
  Regions start;        // The first part of a for.
  Regions before_test;  // The checks and side effects of the condition.
  ExprPtr test;
  Regions body;  // With the third part of a for at its end.
  size_t label;  // What a break leaves.
  bool tests_last = false;
  Memories locals;  // Scalars that mean nothing after the loop.
};

Regions assemble_loop(LoopParts loop, Code& code);

}  // namespace kpnc::c_source
