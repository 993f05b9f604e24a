// Makes a static kernel keep up with its streams.
#pragma once

#include "model/network/prdg.hpp"
#include "model/program/program.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc {

// Borders and the like may make a process's frame so much longer, before it is worth twice the hardware.
constexpr double kRoomForBorders = 1.25;

// Turns the reads of arguments that registers hold into Op::Load. Throws UserError if one is written.
void read_from_registers(Program& program, const StreamWishes& wishes, const ParameterValues& sizes);

// Makes one firing of the inner loops that would take more than a frame's cycles, such as those over a
// window.
void unroll_inner_loops(Program& program, int64_t cycles, const ParameterValues& sizes);

// Gives lanes to the streams and processes that need them.
void stripe_to_rate(Prdg& graph, const StreamWishes& wishes, const ParameterValues& sizes);

}  // namespace kpnc
