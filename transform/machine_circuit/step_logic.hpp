// The combinational logic of one firing of a step, before it is cut into pipeline stages.
#pragma once

#include "transform/machine_circuit/firings.hpp"
#include "transform/machine_circuit/section_state.hpp"

namespace kpnc {

struct EffectNets {
  const Effect* effect;
  Net when;
  std::vector<Net> words;  // Effect::values, in the bits that they are stored or sent in.
  Net all;                 // For scheduling: it is ready when `when` and all the words are.
};

struct ScalarAccesses {
  std::optional<Net> read;
  std::optional<EffectNets> write;
};

struct RamRead {
  Feedback feedback;
  size_t port = 0;
};

struct RamAccesses {
  std::vector<RamRead> reads;
  std::vector<EffectNets> writes;
  int interval = 1;  // How many reads of a firing share one port, each in a cycle of its own.
};

struct StepLogic {
  std::map<size_t, ScalarAccesses> scalars;  // These two by memory.
  std::map<size_t, RamAccesses> rams;
  std::vector<EffectNets> takes, gives;
  std::vector<Net> has_token;  // By take: the valid signal of its link.
  Net leaves = 0;              // Firing::leaves.
};

// `place` is the section's program counter. The pipeline only learns the delays of the input ports.
StepLogic step_logic(SectionState& state, const Firing& firing, size_t place, Pipeline& pipeline);

}  // namespace kpnc
