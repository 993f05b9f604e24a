// Channel sizes that cannot deadlock.
//
// If one sequential order of the firings fits in the channels, every order finishes, because no firing
// disables another. And processes can only wait for each other around a cycle of channels, whatever their
// directions. So each biconnected block of the graph is sized by itself, from a fused schedule of its nodes.
// A FIFO that lies on no such cycle needs one place.
#pragma once

#include <optional>
#include <vector>

#include "analysis/channels/fused_schedule.hpp"
#include "model/network/network.hpp"

namespace kpnc {

// The size of reordering memory that this mapping would need on no cycle. Symbolic sizes are taken as large.
int64_t typical_window(const isl::map& mapping);

// Sets the sizes and windows of classified channels. channels[k] belongs to graph.edges[k]. If `whole` is
// given, the sizes fit that schedule of all the nodes.
void size_channels(const Prdg& graph, std::vector<Channel>& channels,
                   const std::optional<FusedSchedule>& whole);

}  // namespace kpnc
