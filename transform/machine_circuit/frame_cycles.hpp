// A design's throughput: the cycles from one frame to the next, if no port stalls.
#pragma once

#include "model/circuit/circuit.hpp"

namespace kpnc {

// A ping-pong buffer for so many frames, from one section to a later one.
struct Handover {
  size_t writer, reader;
  int64_t frames;
};

// `times` has the cycles of each section. The slowest section is one limit. Each buffer is another, since a
// frame occupies it from the start of its writing to the end of its reading.
int64_t cycles_of_pipeline(std::span<const int64_t> times, std::span<const Handover> handovers);

// Nothing if data decide the time, or if several processes of a network form a feedback loop.
std::optional<int64_t> frame_cycles(const Circuit& circuit);

}  // namespace kpnc
