// Cuts the kernel's body into "phases": one for each outermost loop, with the loop-free statements that
// belong to that loop.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

struct Phase {
  Regions regions;
  // The index of the region that is, or holds, the loop. Loops of definitions.hpp do not count.
  std::optional<size_t> loop;
};

// A statement joins the loop whose results it uses, or whose inputs it prepares. For that it may move past
// statements that it is independent of.
std::vector<Phase> phases_of(const Draft& draft);

}  // namespace kpnc::machine_plan
