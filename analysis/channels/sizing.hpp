// Channel sizes that cannot deadlock.
//
// If one sequential order of the firings fits in the channels, every order finishes, because no firing
// disables another. And processes can only wait for each other around a cycle of channels, whatever their
// directions. So each biconnected block is sized by itself, from a fused schedule of its nodes; a FIFO that
// is a block of its own needs one place.
#pragma once

#include <optional>
#include <vector>

#include "analysis/channels/fused_schedule.hpp"
#include "model/network/network.hpp"

namespace kpnc {

// The cells of reordering memory that the mapping needs by itself, at large sizes if they are symbolic.
int64_t typical_window(const isl::map& mapping);

// Sets the sizes and windows of classified channels, which are the graph's edges in the same order.
// With `whole`, a schedule of all the nodes, the sizes fit that schedule instead.
void size_channels(const Prdg& graph, std::vector<Channel>& channels,
                   const std::optional<FusedSchedule>& whole);

}  // namespace kpnc
