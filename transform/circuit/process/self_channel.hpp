// A channel from a process to itself, such as a line buffer or an accumulator: a register or a memory inside
// the process's pipeline.
#pragma once

#include <string>
#include <vector>

#include "transform/circuit/netlist/pipeline.hpp"

namespace kpnc {

// A scheduled pipeline, with the valid bit of each stage.
struct Stages {
  ModuleBuilder& builder;
  Pipeline& pipeline;
  Net advance;                // The clock enable of all stages: low during a stall.
  std::vector<Net> is_valid;  // By stage: whether it holds a firing.

  // The condition in that stage, gated by the stage's valid bit.
  Net holds(Net condition, int stage) {
    const Net delayed = pipeline.at(condition, stage);
    return builder.both(is_valid[static_cast<size_t>(stage)], delayed);
  }
};

struct SelfChannel {
  std::string name;
  int width;
  int64_t depth;
  bool is_in_order;
  Feedback feedback;
  // From the controller, in stage 0. The meanings are those of InputPort and OutputPort.
  Net reads, is_last_read, read_position;
  Net writes, write_position;

  bool is_in_ram() const;
  int address_bits() const { return Range{0, depth - 1}.bits(); }
  int64_t capacity() const { return is_in_order || depth == 1 ? depth : int64_t{1} << address_bits(); }
  int write_stage(const Pipeline& pipeline) const;
  // By how many stages the write comes too late for the nearest read. Above zero, firings may have to stall.
  int shortfall(const Pipeline& pipeline) const;
};

// Builds the storage, and drives the wire that stands for the read. Returns whether the firing in stage 0
// must wait for a token that is still in the pipeline.
Net build_self_channel(Stages& stages, const SelfChannel& channel);

}  // namespace kpnc
