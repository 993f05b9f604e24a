// Chooses how threads share the work: as the processes of a network (the statement grain), or as tiles of
// loop nests (the tile grain).
#pragma once

#include "backend/report/report.hpp"
#include "driver/compilation.hpp"
#include "transform/tile/plan_tiles.hpp"

namespace kpnc {

TileOptions tile_options(const Options& options);

// Grain::Statement or Grain::Tile, as the options and the kernel decide.
Grain chosen_grain(Compilation& compilation);

// For `analyze`: the grain, and what the tile grain does to each nest.
ReportSection grain_section(Compilation& compilation);

}  // namespace kpnc
