// The controller of a systolic array. It waits until all buffers are ready, steps through the time loops, and
// hands the buffers on once the array has drained.
#pragma once

#include "model/machine/machine.hpp"
#include "transform/circuit/netlist/module_builder.hpp"

namespace kpnc {

// The cycles from the end of the draining to the next frame's first iteration.
constexpr int64_t kCyclesBetweenFrames = 3;

class Sequencer {
 public:
  Sequencer(ModuleBuilder& builder, const Machine& machine, size_t section);

  // Which of the buffer's frames is in use. It changes only while the array is empty.
  Net frame_in(const Buffer& buffer) const { return frames_.at(buffer.full_link); }
  // Call it last. `draining` is the cycles from the start of an iteration until it has left the array.
  void finish(int64_t draining);

  std::vector<Net> counters;  // By loop.
  Net is_valid;               // Whether an iteration starts.
  Net is_flushed;             // Whether the garbage that the array held at the reset has drained.

 private:
  Net add_turn(const Buffer& buffer, bool writes);
  void add_loops(const SpaceTime& mapping);

  ModuleBuilder& builder_;
  const Machine& machine_;
  Net starts_, ends_, is_last_iteration_;
  std::map<size_t, Net> frames_;  // By the link of full banks.
  std::vector<Net> are_ready_;
};

}  // namespace kpnc
