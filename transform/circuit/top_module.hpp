// The top module: it connects the processes and channels by the roles of their ports, and adds the
// AXI4-Stream and AXI4-Lite interfaces.
#pragma once

#include "model/circuit/circuit.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

// Leaves the name, the lanes and the transfers for the caller to set.
StreamPort port_for(const Kernel& kernel, size_t array, bool is_output, StreamOrder order,
                    const CircuitOptions& options);

// The links of a Machine that end in the top module, and have no FIFO.
struct FrameSignals {
  std::vector<size_t> starts;  // The top module offers a token here when a frame may start.
  std::vector<size_t> ends;    // A section sends a token here when it has finished a frame.
};

// For a circuit that has its kernel, streams, processes and channels. Names the streams, and sets `top`,
// `registers` and `errors`.
void add_top_module(Circuit& circuit, const CircuitOptions& options, const FrameSignals& signals = {});

}  // namespace kpnc
