// How a Network's processes and channels are laid out in a dataflow region of HLS C++.
#pragma once

#include <cstddef>
#include <vector>

namespace kpnc {

struct DataflowRegion {
  std::vector<size_t> order;  // Of the processes: writers before their readers, except within a cycle.
  std::vector<bool> is_task;  // By process: whether it lies on a cycle of channels with another process.
  // By channel: whether it is the only path between its two ends, so that its size cannot cause a deadlock.
  std::vector<bool> is_bridge;
};

}  // namespace kpnc
