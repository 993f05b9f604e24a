// A process's loops and ports as plain integer expressions, for whatever runs or prints it.
#pragma once

#include <vector>

#include "model/network/network.hpp"
#include "model/polyhedra/loop_nest.hpp"

namespace kpnc {

// In all of these, counter k is coordinate k of the firing.

struct InputPort {
  size_t channel;
  IndexExpr when;          // Whether the firing reads the channel.
  IndexExpr is_last_read;  // In-order channel: whether this read removes the token.
  IndexExpr position;      // Reordering channel: the token's position in the Window.
  IndexExpr keep_from;     // Reordering channel: after this read, all lower positions are free.
};

struct OutputPort {
  size_t channel;
  IndexExpr when;
  // Reordering channel: the token's position. It starts at 0 and rises with every write, perhaps with gaps.
  IndexExpr position;
};

struct StreamLane {
  IndexExpr when;    // Whether the lane holds an element.
  IndexExpr offset;  // The element's offset in the array.
};

struct ProcessControl {
  LoopNest nest;
  std::vector<IndexExpr> indices;
  std::vector<IndexExpr> tests;
  std::vector<InputPort> inputs;
  std::vector<OutputPort> outputs;
  std::vector<StreamLane> lanes;  // Of a source or sink.
};

ProcessControl control_of(const Network& network, size_t process);
// The two ends of one channel.
InputPort input_port(const Network& network, size_t number);
OutputPort output_port(const Network& network, size_t number);
ProcessControl at_sizes(const ProcessControl& control, const ParameterValues& values);

// Computes InputPort::keep_from. `reads` are all the reading firings of a reordering channel, at fixed or
// symbolic sizes.
IndexExpr keep_from(const Network& network, const Channel& channel, const isl::set& reads);
// One more than the highest position in a reordering channel, and so the last `keep_from`.
IndexExpr position_count(const Network& network, const Channel& channel);

}  // namespace kpnc
