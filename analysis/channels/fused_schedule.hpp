// One sequential order for several nodes, which keeps each node's own order and keeps tokens short-lived.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/network/prdg.hpp"

namespace kpnc {

// Node -> (firing -> time). No two firings share a time.
using FusedSchedule = std::map<size_t, isl::map>;

// Fuses the nodes' loops level by level, shifting each node just far enough that every edge among these nodes
// runs forwards. It is sure to succeed if the nodes on each cycle still run in the order of the original
// program.
std::optional<FusedSchedule> fuse_schedules(const Prdg& graph, const std::vector<size_t>& nodes);

}  // namespace kpnc
