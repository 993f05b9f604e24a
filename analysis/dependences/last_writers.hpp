// Which write each read of an array sees.
#pragma once

#include <vector>

#include "model/polyhedra/isl.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {

// One node's read or write of an array or a state.
struct Touch {
  size_t node;
  size_t slot;  // The number of the operand or value.
  isl::map elements;
  Location location;
  const std::vector<int>* position;
  size_t turn;  // The order within a firing: 0 for reads, and from 1 for writes.
};

struct LastWriters {
  // Each write that is seen, with reading firing -> writing firing.
  std::vector<std::pair<const Touch*, isl::map>> flows;
  isl::map unwritten;  // Reading firing -> element, where no write comes before.
};

// The flows point into `writes`, and are in their order.
LastWriters last_writers(Touch read, std::vector<Touch>& writes);

// Appends a write, during a walk through the program in its order. Drops older writes that a finished loop
// nest has wholly overwritten, so that a chain of stages on one array takes linear time.
void add_write(std::vector<Touch>& writes, const Touch& write);

}  // namespace kpnc
