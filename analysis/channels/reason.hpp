// Says why a channel has its type, in the names of the user's program.
#pragma once

#include <string>

#include "model/network/network.hpp"

namespace kpnc {

// "a(1,2) is written before a(2,1) but read after it"
std::string explain(const Prdg& graph, const Edge& edge, const Classification& classification);

}  // namespace kpnc
