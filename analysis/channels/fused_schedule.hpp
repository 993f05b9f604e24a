// One sequential order for several nodes that keeps each node's own order, and their tokens short-lived.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/network/prdg.hpp"

namespace kpnc {

// Node -> (firing -> time). No two firings share a time.
using FusedSchedule = std::map<size_t, isl::map>;

// Fuses the nodes' loops level by level, shifting each node just far enough that the edges among these nodes
// run forwards. It succeeds if the nodes of each cycle keep the order of a sequential program.
std::optional<FusedSchedule> fuse_schedules(const Prdg& graph, const std::vector<size_t>& nodes);

}  // namespace kpnc
