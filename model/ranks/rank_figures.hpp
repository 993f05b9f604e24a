// The work, traffic and memory of a plan or a placement on a given number of ranks. All are counted, not
// timed.
#pragma once

#include <vector>

#include "model/polyhedra/isl.hpp"

namespace kpnc::ranks {

struct RankFigures {
  struct Rank {
    double operations = 0;
    int64_t bytes_sent = 0;
    int64_t messages = 0;  // `messages` and `array_bytes` are counted for the tile grain alone.
    // The rank's blocks with their halos, plus the most bytes that its copies take at once.
    int64_t array_bytes = 0;
  };

  ParameterValues sizes;
  std::vector<Rank> ranks;
  double longest_path = 0;  // Operations on the critical path, if messages took no time.
};

}  // namespace kpnc::ranks
