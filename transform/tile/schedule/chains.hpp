// Finds chains of stencils: stages that each need only a few neighbouring lines of those before them.
#pragma once

#include <optional>

#include "transform/tile/planning.hpp"

namespace kpnc::tile {

// One stage of a chain: the parts that write the same arrays. A firing's line is the subscript that it writes
// in the slowest long dimension: a row of a C image, a column of a MATLAB one, or one sample of a signal.
struct Stage {
  Members members;
  Direction line;
  // For its line n, the chain's last stages need this stage's lines n + least to n + most.
  int64_t least = 0;
  int64_t most = 0;
  int64_t kept_lines = 1;  // How many lines must be kept, when every stage runs `most` lines ahead.
  std::map<size_t, size_t>
      // The stage's arrays that nothing outside the chain sees, each with the dimension of its lines.
      temporaries;
};

struct Chain {
  Members members;
  std::vector<Stage> stages;  // In an order in which they may run.
  bool is_signal = false;
};

// The group's dependence cycles in a legal order, with neighbouring ones joined into chains. A cycle that
// joins no chain is returned as a Chain without stages.
std::vector<Chain> chains_of(const Planning& planning, const Group& group);

}  // namespace kpnc::tile
