// Iteration space slicing (Palkowski, Klimek and Bielecki): the parts of a program that exchange no values.
#pragma once

#include <optional>

#include "model/network/prdg.hpp"

namespace kpnc {

struct SliceCount {
  int64_t slices;
  bool is_exact;  // Otherwise there may be more.
};

// The connected components of the flow dependences among the firings that compute. A copy passes a
// dependence on; an argument or a constant that two firings share does not join them.
// Nothing while sizes are symbolic. The time does not grow with the sizes.
std::optional<SliceCount> count_slices(const Prdg& dataflow);

}  // namespace kpnc
