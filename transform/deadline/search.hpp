// Chooses a design for each nest. The nests share one clock, and their cycles add up.
#pragma once

#include <vector>

#include "transform/deadline/design_space.hpp"

namespace kpnc {

struct Choice {
  std::vector<Design> designs;  // By nest.
  Cost cost;
};

// Elloumi, Akil and Bedoui's search: takes the next retiming or the next factor, whichever adds the least
// code for the time that it saves, until the deadline is met or neither saves any. Returns every step.
std::vector<Choice> search_greedily(std::vector<DesignSpace>& spaces, Technique technique, int64_t deadline);

// The Pareto front: every choice that no other beats in both time and size, from the smallest to the fastest.
std::vector<Choice> search_exhaustively(std::vector<DesignSpace>& spaces, Technique technique);

// The first that meets the deadline, or else the last.
const Choice& best_of(const std::vector<Choice>& choices, int64_t deadline);

}  // namespace kpnc
