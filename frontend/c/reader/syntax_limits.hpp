// Counts the syntax tree as it grows, and throws UserError once it passes a limit.
#pragma once

#include "model/support/diagnostic.hpp"

namespace kpnc::c_source {

class SyntaxLimits {
 public:
  // One more node, a level deeper.
  void descend(const Location& location);
  void ascend() { --depth_; }
  void add_statements(size_t count, const Location& location);

 private:
  int depth_ = 0;
  size_t nodes_ = 0;
  size_t statements_ = 0;
};

}  // namespace kpnc::c_source
