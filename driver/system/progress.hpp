// Says on standard error what a long command is busy with.
#pragma once

#include <chrono>
#include <cstdio>
#include <thread>

namespace kpnc {

// While the object lives, a thread prints the current Activity after each `interval` in which that has
// changed.
class ProgressLines {
 public:
  explicit ProgressLines(std::FILE* to, std::chrono::milliseconds interval = std::chrono::seconds(2));

 private:
  std::jthread printer_;
};

}  // namespace kpnc
