// How many cycles the pipelines of processes and the channels between them take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kpnc {

// The timing of a channel from a process to itself.
struct Forwarding {
  int64_t cycles = 1;  // From a firing that writes a token to the first that can read it.
  // Hardware does not track single tokens. It holds a firing back until the firing `distance` before it is
  // `cycles` old. With a distance of 0, a firing waits for its own token alone.
  int64_t distance = 0;
};

struct ProcessTiming {
  int64_t latency = 0;   // From a firing's reads to its writes.
  int64_t interval = 1;  // The initiation interval. It is above 1 only for calls with state.
  std::map<size_t, Forwarding> forwarding;  // For each channel to the process itself.
};

struct ChannelTiming {
  int64_t more_places = 0;  // Places beyond Channel::size.
  // If so, a token takes two cycles, and the RAM's output register is one more place.
  bool is_in_ram = false;
};

struct NetworkTiming {
  std::vector<ProcessTiming> processes;
  std::vector<ChannelTiming> channels;
  std::vector<std::string> left_out;  // Sentences that name what the count of cycles ignores.
};

}  // namespace kpnc
