// Questions about the order of firings, at fixed sizes.
#pragma once

#include "model/polyhedra/isl.hpp"

namespace kpnc {

// Each point of the set but the last -> the one after it.
isl::map successors(const isl::set& points);

// For a channel from a process to itself, as read -> write: a lower bound, from 1 to `enough`, on the firings
// from a write to a read of it.
int least_distance(const isl::map& mapping, const isl::set& firings, int enough);

}  // namespace kpnc
