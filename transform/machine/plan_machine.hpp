// From a tree of regions to state machines: the list of passes.
#pragma once

#include "model/machine/machine.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc {

struct MachineOptions {
  ParameterValues sizes;
  StreamWishes wishes;
  std::map<std::string, StreamOrder> orders;  // --order
  // Unrolls loops for a rate that is so many times higher. That is needed where several loops of one section
  // run in turn.
  int64_t extra_unrolling = 1;
};

// Throws UserError for what a Machine cannot do, such as an array without a bound on its size, or a call of a
// library routine on whole arrays.
Machine plan_machine(RegionTree tree, const MachineOptions& options);

}  // namespace kpnc
