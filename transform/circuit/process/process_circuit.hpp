// The hardware of one process: a controller, input selectors and a pipelined datapath.
//
// A firing enters the pipeline when all that it reads is there, and leaves when all that it writes has room.
// Without input the pipeline drains, so it deadlocks no sooner than firings that take no time.
#pragma once

#include <map>
#include <vector>

#include "model/circuit/circuit.hpp"
#include "model/network/network.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

struct ProcessCircuit {
  ProcessPart part;
  std::map<size_t, int64_t> capacities;     // Of its channels to itself.
  std::map<size_t, Forwarding> forwarding;  // Likewise.
  std::vector<Note> notes;
};

// The process must fire at least once. Its module has a port for data, valid and ready for each channel that
// carries tokens between it and another process, and for its stream, if it is a source or a sink. `stream` is
// the number of that.
ProcessCircuit process_circuit(const Network& network, size_t process, size_t stream,
                               const std::vector<Format>& formats, const CircuitOptions& options);

}  // namespace kpnc
