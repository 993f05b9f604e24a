// The top module: it joins the parts by the roles of their ports, and stands between them and the buses.
#pragma once

#include "model/circuit/circuit.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

// All of a stream's port but its name, and how its transfers hold the elements.
StreamPort port_for(const Kernel& kernel, size_t array, bool is_output, StreamOrder order,
                    const CircuitOptions& options);

// The channels, by number, that have no part: the top module is at their other end.
struct FrameSignals {
  std::vector<size_t> starts;  // It offers a token when a frame may start,
  std::vector<size_t> ends;    // and counts the frame as done when it gets these.
};

// The circuit has its kernel, streams and parts. This names the streams, and sets the rest.
void add_top_module(Circuit& circuit, const CircuitOptions& options, const FrameSignals& signals = {});

}  // namespace kpnc
