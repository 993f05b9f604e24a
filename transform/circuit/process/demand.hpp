// Where a process's values are wanted. Elsewhere hardware may compute anything, which saves multiplexers.
#pragma once

#include <vector>

#include "model/network/network.hpp"

namespace kpnc {

// Drops each choice on the counters that always goes one way where its value is wanted.
void drop_decided_choices(Network& network, const ParameterValues& sizes);

// For each operand, whether some firing wants it and takes it from no channel, so that it is zero.
std::vector<bool> operands_used_unread(const Network& network, size_t process, const ParameterValues& sizes);

}  // namespace kpnc
