// Which write each read of an array sees.
#pragma once

#include <vector>

#include "model/polyhedra/isl.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {

// One node's read or write of an array or a state.
struct Touch {
  size_t node;
  size_t slot;  // The operand or value.
  isl::map elements;
  Location location;
  const std::vector<int>* position;
  size_t turn;  // Within a firing: reads have 0, and writes count from 1.
};

struct LastWriters {
  std::vector<std::pair<const Touch*, isl::map>> flows;  // Each with its reading firing -> writing firing.
  isl::map unwritten;                                    // Reading firing -> element
};

// The flows point into `writes`, and are in their order.
LastWriters last_writers(Touch read, std::vector<Touch>& writes);

// For a walk through the program in its order. Forgets writes that an earlier loop nest has repeated, so that
// a chain of stages on one array takes linear time.
void add_write(std::vector<Touch>& writes, const Touch& write);

}  // namespace kpnc
