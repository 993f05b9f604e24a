// From a tree of regions to state machines: the list of passes.
#pragma once

#include "model/machine/machine.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc {

struct MachineOptions {
  ParameterValues sizes;
  StreamWishes wishes;
  std::map<std::string, StreamOrder> orders;  // --order
  // Loops are unrolled to take only this share of the cycles that the rate allows, as when several run in
  // turn.
  int64_t extra_unrolling = 1;
};

// Throws UserError for what has no such form: a size without a bound, or a call on whole arrays.
Machine plan_machine(RegionTree tree, const MachineOptions& options);

}  // namespace kpnc
