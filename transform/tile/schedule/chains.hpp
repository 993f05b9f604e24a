// Finds chains of stencils: stages that each need only a few neighbouring lines of those before them.
#pragma once

#include <optional>

#include "transform/tile/planning.hpp"

namespace kpnc::tile {

// The parts that write some arrays. A firing's line is the subscript that it writes in their slowest long
// dimension, which in a signal is one sample.
struct Stage {
  Members members;
  Direction line;
  // The last stages need its lines from so far before to so far after their own.
  int64_t least = 0;
  int64_t most = 0;
  int64_t kept_lines = 1;  // While each stage stays `most` ahead.
  std::map<size_t, size_t>
      temporaries;  // Its arrays that nothing outside the chain sees, with that dimension.
};

struct Chain {
  Members members;
  std::vector<Stage> stages;  // In an order in which they may run.
  bool is_signal = false;
};

// The group's cycles in an order that respects its dependences, with neighbours joined into chains. Those
// that are no chain have no stages.
std::vector<Chain> chains_of(const Planning& planning, const Group& group);

}  // namespace kpnc::tile
