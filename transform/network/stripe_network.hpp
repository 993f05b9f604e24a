// Chooses how each node is striped, so that the whole network moves several tokens a cycle.
#pragma once

#include <map>

#include "model/network/prdg.hpp"

namespace kpnc {

constexpr int64_t kMostLanes = 64;

// Stripes the nodes in `chosen` as given, and every other node by `factor` where that is safe and helps. A
// note names each node that stays unstriped. Throws UserError if a chosen striping would deadlock.
void stripe_network(Prdg& graph, int64_t factor, const std::map<size_t, Striping>& chosen = {});

// The same with a factor for each node.
void stripe_nodes(Prdg& graph, const std::function<int64_t(const Node&)>& factor_of);

}  // namespace kpnc
