#include "transform/array_circuit/sequencer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/circuit/datapath/word_arithmetic.hpp"

namespace kpnc {

using Joint = Role::Joint;
using enum Role::Signal;

Sequencer::Sequencer(ModuleBuilder& builder, const Machine& machine, size_t section)
    : is_flushed(builder.state("is_flushed", kCondition, 0)),
      builder_(builder),
      machine_(machine),
      starts_(builder.state("starts", kCondition, 0)),
      ends_(builder.state("ends", kCondition, 0)) {
  for (const Buffer& buffer : machine.buffers) {
    if ((buffer.writer == section || buffer.reader == section) && !frames_.contains(buffer.full_link))
      are_ready_.push_back(add_turn(buffer, buffer.writer == section));
  }
  add_loops(machine.sections[section].array->mapping);
}

// Returns whether a frame of the buffer is ready. A link has room for the tokens of all frames, so neither
// side ever waits for the other's handshake.
Net Sequencer::add_turn(const Buffer& buffer, bool writes) {
  const size_t in = writes ? buffer.free_link : buffer.full_link,
               out = writes ? buffer.full_link : buffer.free_link;
  const auto name = [&](size_t link, const char* signal) {
    return fmt::format("{}_{}", distinct_identifier(machine_.links[link].name, link), signal);
  };
  const Net one = builder_.constant(1),
            arrives = builder_.input(name(in, "valid"), 1, {Joint::OutOfChannel, in, Valid});
  builder_.output(name(in, "ready"), one, 1, {Joint::OutOfChannel, in, Ready});
  builder_.output(name(out, "valid"), ends_, 1, {Joint::IntoChannel, out, Valid});
  builder_.input(name(out, "ready"), 1, {Joint::IntoChannel, out, Ready});
  const Net ready = builder_.state("frames_ready", {0, buffer.frames}, writes ? buffer.frames : 0);
  builder_.update(ready, builder_.subtract(builder_.add(ready, arrives), starts_), one);
  const Net frame = frames_[buffer.full_link] = builder_.state("frame", {0, buffer.frames - 1}, 0);
  const Net wraps = builder_.equal(frame, builder_.constant(buffer.frames - 1));
  builder_.update(frame, builder_.mux(wraps, builder_.constant(0), builder_.add(frame, one)), ends_);
  return builder_.invert(builder_.is_zero(ready));
}

void Sequencer::add_loops(const SpaceTime& mapping) {
  const Net one = builder_.constant(1), zero = builder_.constant(0);
  is_valid = builder_.state("is_valid", kCondition, 0);
  counters.resize(mapping.loops.size());
  Net carries = one, pause = zero;  // The idle cycles before the next iteration.
  int64_t span = 1;
  for (size_t at = mapping.loops.size(); at-- > 0;) {
    const TimeLoop& loop = mapping.loops[at];
    const Net counter = counters[loop.loop] =
        builder_.state(fmt::format("counter{}", loop.loop), {0, loop.trips - 1}, 0);
    if (loop.trips == 1) continue;
    const Net is_last = builder_.state("is_last", kCondition, 0), moves = builder_.both(is_valid, carries);
    builder_.update(counter, builder_.mux(is_last, zero, builder_.add(counter, one)), moves);
    builder_.update(is_last, builder_.equal(counter, builder_.constant(loop.trips - 2)), moves);
    pause = builder_.mux(carries, builder_.constant(loop.stride - span), pause);
    carries = builder_.both(carries, is_last);
    span += (loop.trips - 1) * loop.stride;
  }
  is_last_iteration_ = builder_.both(is_valid, carries);
  const Net goes_on = builder_.both(is_valid, builder_.invert(carries));
  const Net wait = builder_.state("wait", {0, builder_.range(pause).high}, 0);
  builder_.update(wait, builder_.mux(goes_on, pause, builder_.subtract(wait, one)),
                  builder_.either(goes_on, builder_.invert(builder_.is_zero(wait))));
  builder_.update(
      is_valid,
      any_of(builder_, {starts_, builder_.both(goes_on, builder_.is_zero(pause)), builder_.equal(wait, one)}),
      one);
}

// After a reset the sequencer first waits for the array to drain, so the array's own registers need no reset.
void Sequencer::finish(int64_t draining) {
  const Net one = builder_.constant(1);
  const Net left = builder_.state("cycles_to_drain", {0, draining}, draining),
            is_over = builder_.equal(left, one);
  builder_.update(left,
                  builder_.mux(is_last_iteration_, builder_.constant(draining), builder_.subtract(left, one)),
                  builder_.either(is_last_iteration_, builder_.invert(builder_.is_zero(left))));
  builder_.update(is_flushed, one, is_over);
  builder_.update(ends_, builder_.both(is_over, is_flushed), one);
  const Net is_idle = builder_.state("is_idle", kCondition, 0);
  Net can_start = is_idle;
  for (const Net is_ready : are_ready_) can_start = builder_.both(can_start, is_ready);
  builder_.update(starts_, can_start, one);
  builder_.update(is_idle, is_over, builder_.either(is_over, can_start));
}

}  // namespace kpnc
