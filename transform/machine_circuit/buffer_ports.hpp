// Instances of kpnc_ram, and the write port through which another section fills a Buffer.
#pragma once

#include <array>

#include "model/circuit/circuit_module.hpp"
#include "model/machine/machine.hpp"

namespace kpnc {

// The write enable, the address and the data, with no nets yet. The RAM itself is in the reader's module.
std::array<Port, 3> buffer_ports(const Machine& machine, size_t buffer);

struct RamNets {
  Net enable, read_address, write, write_address, write_data, read_data;
};

// With `forwards` the RAM has a bypass, so that a read sees the write of the same cycle.
Instance ram_instance(std::string name, int64_t words, int width, bool forwards, const RamNets& nets);

}  // namespace kpnc
