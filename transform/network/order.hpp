// Permutes the loops of nodes whose order the program leaves free, to avoid reordering memories.
#pragma once

#include <map>
#include <string>

#include "model/network/prdg.hpp"

namespace kpnc {

using PinnedOrders = std::map<std::string, StreamOrder>;  // By the name of an argument or result.

// Gives sources and sinks the orders of --order. Throws UserError for a name that is no argument or result.
void pin_stream_orders(Prdg& graph, const PinnedOrders& pinned);

// Permutes the loops of unpinned sources and sinks, of whole-array statements and of nests without
// dependences, so that tokens are first read in the order in which they are written.
void follow_neighbours(Prdg& graph, const PinnedOrders& pinned);

}  // namespace kpnc
