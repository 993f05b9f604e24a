// Finds independent groups of firings (slices) where no single loop is parallel. If a(i) depends only on
// a(i-2), the even and the odd i are two slices. If a(i, j) depends only on a(i-1, j-1), each value of i - j
// is one.
#pragma once

#include <optional>

#include "transform/tile/schedule/group.hpp"

namespace kpnc::tile {

// The slice of a firing is a weighted sum of its counters, perhaps modulo a constant. The weights are such
// that no dependence changes that value. So two dependent firings always share a slice, though independent
// ones may too.
struct Slicing {
  std::vector<int64_t> weights;  // One for each counter.
  int64_t modulus = 0;           // 0 if the sum is not reduced.
  Direction direction;
};

std::optional<Slicing> find_slicing(const Group& group);

}  // namespace kpnc::tile
