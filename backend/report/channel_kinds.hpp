// What a hardware engineer would call each channel, and which channels are the largest.
#pragma once

#include <string_view>
#include <vector>

#include "model/network/network.hpp"

namespace kpnc {

// "FIFO", "reordering memory", "order only" and so on. A FIFO from a process to itself is a "register" if it
// holds one value, a "delay line" if its values stay within a run of the innermost loop, as for x(n-3), and
// otherwise a "line buffer", as for a(i-1, j) in a loop over j. If it holds a whole plane of a deeper nest,
// it is a "frame buffer".
std::string_view kind_of(const Kernel& kernel, const Channel& channel);

struct SizeRanking {
  std::vector<size_t> channels;  // Their numbers, from most bits to fewest.
  size_t tied_for_largest = 0;   // How many of those come joint first. 0 if no channel carries data.
  ParameterValues sizes;         // At which symbolic sizes were compared. Empty if all are fixed.
};
SizeRanking rank_by_size(const Network& network);

}  // namespace kpnc
