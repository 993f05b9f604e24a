#include "transform/circuit/process/self_channel.hpp"

#include <algorithm>

#include "transform/circuit/process/channel_circuit.hpp"

namespace kpnc {
namespace {

// The pointer of a circular buffer, which steps when `moves` holds.
Net ring_pointer(ModuleBuilder& builder, const std::string& name, int64_t depth, Net moves) {
  const Net pointer = builder.state(name, {0, depth - 1}, 0);
  const Net wraps =
      is_power_of_two(depth) ? builder.constant(0) : builder.equal(pointer, builder.constant(depth - 1));
  const Net following = builder.add(pointer, builder.constant(1));
  builder.update(pointer, builder.mux(wraps, builder.constant(0), following), moves);
  return pointer;
}

Net add_memory(Stages& stages, const SelfChannel& channel, Net writes, Net token) {
  ModuleBuilder& builder = stages.builder;
  const int read_cycles = channel.is_in_ram() ? 1 : 0;
  const int address_stage = stages.pipeline.arrival(channel.feedback.read).stage - read_cycles;
  const int write_stage = channel.write_stage(stages.pipeline);
  Net write_address = 0;
  Net read_address = 0;
  if (channel.is_in_order) {
    const Net leaves = stages.pipeline.at(channel.is_last_read, address_stage);
    const Net frees = builder.both(stages.holds(channel.reads, address_stage), leaves);
    write_address =
        ring_pointer(builder, channel.name + "_write", channel.depth, builder.both(stages.advance, writes));
    read_address =
        ring_pointer(builder, channel.name + "_read", channel.depth, builder.both(stages.advance, frees));
  } else {
    write_address = stages.pipeline.at(channel.write_position, write_stage);
    read_address = stages.pipeline.at(channel.read_position, address_stage);
  }
  const Net read = builder.wire(channel.name + "_data", Range::of_bits(channel.width));
  const bool forwards = write_stage - address_stage >= channel.feedback.distance;
  builder.module().instances.push_back({"kpnc_local_memory",
                                        channel.name + "_memory",
                                        {{"WIDTH", channel.width},
                                         {"DEPTH", channel.capacity()},
                                         {"READ_CYCLES", read_cycles},
                                         {"FORWARD", forwards ? 1 : 0}},
                                        {{"clk", kClock, 1},
                                         {"enable", stages.advance, 1},
                                         {"write", writes, 1},
                                         {"write_address", write_address, channel.address_bits()},
                                         {"write_data", token, channel.width},
                                         {"read_address", read_address, channel.address_bits()},
                                         {"read_data", read, channel.width, true}}});
  return read;
}

// Stalls a reading firing while `distance` or more firings lie between the read stage and the write stage.
// With fewer, its token has been written already.
Net interlock(Stages& stages, const SelfChannel& channel) {
  ModuleBuilder& builder = stages.builder;
  const int span =
      channel.write_stage(stages.pipeline) - stages.pipeline.arrival(channel.feedback.read).stage;
  const Net pending = builder.state(channel.name + "_pending", {0, span}, 0);
  const Net fewer = builder.subtract(pending, stages.is_valid[static_cast<size_t>(span)]);
  const Net more = builder.add(fewer, builder.constant(1));
  builder.update(pending, builder.mux(stages.is_valid[0], more, fewer), stages.advance);
  const Net is_crowded = builder.at_most(builder.constant(channel.feedback.distance), pending);
  return builder.named(builder.both(channel.reads, is_crowded), channel.name + "_waits");
}

}  // namespace

bool SelfChannel::is_in_ram() const { return depth > kMostInRegisters; }

int SelfChannel::write_stage(const Pipeline& pipeline) const {
  return std::max(pipeline.arrival(feedback.written).stage, pipeline.arrival(feedback.read).stage);
}

int SelfChannel::shortfall(const Pipeline& pipeline) const {
  return std::max(write_stage(pipeline) - pipeline.arrival(feedback.read).stage + 1 - feedback.distance, 0);
}

Net build_self_channel(Stages& stages, const SelfChannel& channel) {
  ModuleBuilder& builder = stages.builder;
  const int stage = channel.write_stage(stages.pipeline);
  const Net writes = stages.holds(channel.writes, stage);
  const Net token = stages.pipeline.at(channel.feedback.written, stage);
  if (channel.depth == 1) {
    const Net held = builder.state(channel.name, Range::of_bits(channel.width));
    builder.update(held, token, builder.both(stages.advance, writes));
    builder.drive(channel.feedback.read, held);
  } else {
    builder.drive(channel.feedback.read, add_memory(stages, channel, writes, token));
  }
  return channel.shortfall(stages.pipeline) > 0 ? interlock(stages, channel) : builder.constant(0);
}

}  // namespace kpnc
