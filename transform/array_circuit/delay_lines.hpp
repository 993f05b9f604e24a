// Delay lines, for a module that never stalls.
#pragma once

#include "transform/circuit/netlist/module_builder.hpp"

namespace kpnc {

bool delays_in_ram(int bits, int64_t cycles);

class DelayLines {
 public:
  explicit DelayLines(ModuleBuilder& builder) : builder_(builder) {}

  // The net, so many cycles later. It extends the nearest shorter delay of the same net, so ask for short
  // delays first.
  Net after(Net net, int64_t cycles);

 private:
  ModuleBuilder& builder_;
  std::map<Net, std::map<int64_t, Net>> taps_;
};

}  // namespace kpnc
