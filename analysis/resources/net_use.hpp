// How the nets of a Module are read, which decides what Yosys may narrow or merge.
#pragma once

#include <vector>

#include "model/circuit/circuit_module.hpp"

namespace kpnc::logic {

struct NetUse {
  int bits = 0;  // The width up to the highest bit that is read. 0 for a dead net.
  int readers = 0;
  bool feeds_only_a_register = false;
};

std::vector<NetUse> uses_of(const Module& module);

}  // namespace kpnc::logic
