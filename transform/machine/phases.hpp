// Cuts a frame into its outermost loops, each with the plain statements that belong to it.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

struct Phase {
  Regions regions;
  std::optional<size_t> loop;  // Which of them is, or holds, its loops. Definitions do not count.
};

// It moves statements, past those that they do not depend on, to the loop whose values they use or prepare.
std::vector<Phase> phases_of(const Draft& draft);

}  // namespace kpnc::machine_plan
