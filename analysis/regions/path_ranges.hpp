// The ranges of all memories at one place in a tree, over the paths that lead there.
#pragma once

#include <optional>
#include <vector>

#include "model/ranges/value_range.hpp"

namespace kpnc {

// By memory. Nothing at a place that no run reaches.
using PathRanges = std::optional<std::vector<ValueRange>>;

// Adds the paths of `other`, as where two branches meet.
inline void join(PathRanges& ranges, const PathRanges& other) {
  if (!other || !ranges) return void(ranges = ranges ? ranges : other);
  for (size_t at = 0; at < ranges->size(); ++at) (*ranges)[at] = hull((*ranges)[at], (*other)[at]);
}

}  // namespace kpnc
