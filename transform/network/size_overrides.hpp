// Channel sizes that the user chose.
#pragma once

#include <map>
#include <string>

#include "model/network/network.hpp"

namespace kpnc {

// Sets sizes by the channels' names. `min_size` may overestimate, so a smaller size is tried by simulating
// the network's tokens. Throws UserError, with the cycle of waits, if that deadlocks.
void override_sizes(Network& network, const std::map<std::string, int64_t>& sizes);

}  // namespace kpnc
