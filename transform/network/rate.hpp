// Makes a static kernel keep up with its streams.
#pragma once

#include "model/network/prdg.hpp"
#include "model/program/program.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc {

// A process may take this many times the cycles of a frame, as borders make it, before it gets another lane.
constexpr double kRoomForBorders = 1.25;

// Turns the reads of arguments that registers hold into Op::Load. Throws UserError if one is written.
void read_from_registers(Program& program, const StreamWishes& wishes, const ParameterValues& sizes);

// Unrolls inner loops, such as those over a window, into one firing, where the nest would otherwise take more
// than `cycles` firings for a frame.
void unroll_inner_loops(Program& program, int64_t cycles, const ParameterValues& sizes);

// Gives lanes to the streams and processes that need them.
void stripe_to_rate(Prdg& graph, const StreamWishes& wishes, const ParameterValues& sizes);

}  // namespace kpnc
