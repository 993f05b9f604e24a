// The hardware of one process: a controller, input selectors and a pipelined datapath.
//
// A firing enters the pipeline when all its input tokens are there, and leaves when all its outputs have
// room. A missing input only makes a bubble, and the firings ahead still drain. So the pipeline adds no
// deadlock to the network.
#pragma once

#include <map>
#include <vector>

#include "model/circuit/circuit.hpp"
#include "model/network/network.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

struct ProcessCircuit {
  ProcessPart part;
  std::map<size_t, int64_t> capacities;     // By channel, for those from the process to itself.
  std::map<size_t, Forwarding> forwarding;  // Likewise.
  std::vector<Note> notes;
};

// The process must fire at least once. Its module has data, valid and ready ports for each channel to or from
// another process. A source or a sink also has them for its stream, whose index in Circuit::streams is
// `stream`.
ProcessCircuit process_circuit(const Network& network, size_t process, size_t stream,
                               const std::vector<Format>& formats, const CircuitOptions& options);

}  // namespace kpnc
