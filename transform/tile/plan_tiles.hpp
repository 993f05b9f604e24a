// From a program to the tile grain's plan: the list of passes.
#pragma once

#include <optional>

#include "model/tile/tile_plan.hpp"

namespace kpnc {

struct TileOptions {
  std::optional<int64_t> size;  // --tile: every tile is at most so long in each direction.
  bool always_uses_threads = false;
  // Only the explanation is wanted. The plan gets no loops and no addresses, which saves a third of the time.
  bool only_explains = false;
  unsigned long budget = 12'000'000;  // isl operations for each attempt.
};

// The program's context must already rule out reads of what was never written.
TilePlan plan_tiles(const Program& program, const TileOptions& options = {});

}  // namespace kpnc
