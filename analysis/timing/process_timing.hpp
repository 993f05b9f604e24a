// Pipelines each process, from the latencies of operators and functions.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/network/network.hpp"
#include "model/network/process_timing.hpp"

namespace kpnc {

// Cycles, by the name of an operation or a function. "add" also covers "add_sat", and so on, unless that has
// its own entry. An operation without an entry takes no cycle, and a function the longest path through its
// body.
using Latencies = std::map<std::string, int64_t>;

std::optional<int64_t> named_latency(const Latencies& latencies, Op op);

// Throws UserError for a name that is neither an operation's nor a function's.
void check_latencies(const Kernel& kernel, const Latencies& latencies);

using OperationDelays = std::function<int64_t(const Expr&)>;

// Combinational delays, by the same names. Without an entry, sub takes as long as add, saturate as long as
// convert, convert no time, and any other operation or linked function 1. Throws as check_latencies does.
OperationDelays operation_delays(const Kernel& kernel, const Latencies& delays);

// Every operation starts as early as it can. An operand that the process feeds itself is read as late as it
// can be, so only the operations on a recurrence limit the rate.
std::vector<ProcessTiming> time_processes(const Network& network, const Latencies& latencies);

}  // namespace kpnc
