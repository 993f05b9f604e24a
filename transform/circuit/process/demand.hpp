// Finds the firings in which each value of a process is used. In the others it is a don't-care, which saves
// multiplexers.
#pragma once

#include <vector>

#include "model/network/network.hpp"

namespace kpnc {

// Removes each selection on the counters that always goes the same way in the firings that use its value.
void drop_decided_choices(Network& network, const ParameterValues& sizes);

// For each operand, whether some firing uses it without reading it from a channel. It must then be zero.
std::vector<bool> operands_used_unread(const Network& network, size_t process, const ParameterValues& sizes);

}  // namespace kpnc
