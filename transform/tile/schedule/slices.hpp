// Slices that no single loop shows: classes of firings that no dependence joins.
#pragma once

#include <optional>

#include "transform/tile/schedule/group.hpp"

namespace kpnc::tile {

// Every distance lies in one lattice. A function that is constant on its cosets may merge slices, but never
// splits one, and gives firings without any dependence a value too.
struct Slicing {
  std::vector<int64_t> weights;  // Of the counters.
  int64_t modulus = 0;           // None if 0.
  Direction direction;
};

std::optional<Slicing> find_slicing(const Group& group);

}  // namespace kpnc::tile
