// Counts a program's slices: the groups of firings that exchange no values with each other, and so could run
// in parallel. After Palkowski, Klimek and Bielecki.
#pragma once

#include <optional>

#include "model/network/prdg.hpp"

namespace kpnc {

struct SliceCount {
  int64_t slices;
  bool is_exact;  // Otherwise there may be more.
};

// Counts the connected components of the flow dependences among the firings that compute. A copy passes a
// dependence on, but an argument or a constant that two firings share does not join them. Nothing while sizes
// are symbolic. The time does not grow with the sizes.
std::optional<SliceCount> count_slices(const Prdg& dataflow);

}  // namespace kpnc
