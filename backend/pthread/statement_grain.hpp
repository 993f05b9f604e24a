// A Network as C for runtime/kpnc_network.h, behind the function of interface.hpp.
#pragma once

#include <functional>
#include <vector>

#include "backend/pthread/interface.hpp"
#include "model/network/network.hpp"

namespace kpnc::pthread {

// Process k belongs to task task_of[k]. A task's processes run by turns on one thread, and any grouping is
// correct. Tasks count from 0, and start in that order.
GeneratedFiles statement_grain(const Network& network, const std::vector<size_t>& task_of,
                               const CodeOptions& options);

// How to print the function that sets a network up and runs it. It has the interface's parameters. Its arrays
// may be null where no source or sink runs.
struct NetworkFunction {
  std::function<void()> open;  // Defines `failure_messages`, and prints the function's head.
  std::function<std::string(const std::string&)>
      run;  // The call that runs a kpnc_network, given its address.
};

// Prints the kernel's functions, the processes, and the NetworkFunction.
void print_network(c::Writer& out, const Network& network, const std::vector<size_t>& task_of,
                   const CodeOptions& options, const NetworkFunction& function);

std::vector<std::string> channel_names(const Network& network);

}  // namespace kpnc::pthread
