// Questions about the order of firings, at fixed sizes.
#pragma once

#include "model/polyhedra/isl.hpp"

namespace kpnc {

// Maps each point of the set, except the last, to the next one in lexicographic order.
isl::map successors(const isl::set& points);

// A lower bound, from 1 to `enough`, on the dependence distance in firings. `mapping` goes from each read to
// its write, for a channel from a process to itself.
int least_distance(const isl::map& mapping, const isl::set& firings, int enough);

}  // namespace kpnc
