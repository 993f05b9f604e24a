#include "transform/machine_circuit/buffer_ports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

std::array<Port, 3> buffer_ports(const Machine& machine, size_t buffer) {
  const size_t number = machine.buffers[buffer].memory;
  const Memory& memory = machine.tree.memories[number];
  const auto port = [&](const char* name, int bits, Role::Signal signal) {
    return Port{.name = fmt::format("{}_bank{}_{}", identifier(memory.name), buffer, name),
                .bits = bits,
                .role = {Role::Joint::Buffer, buffer, signal}};
  };
  return {port("write", 1, Role::Signal::Valid),
          port("address", Range{0, length_of(memory) - 1}.bits(), Role::Signal::Address),
          port("data", Format::of(memory.type, machine.ranges[number]).bits(), Role::Signal::Data)};
}

Instance ram_instance(std::string name, int64_t words, int width, bool forwards, const RamNets& nets) {
  const int address_bits = Range{0, words - 1}.bits();
  return {"kpnc_ram",
          std::move(name),
          {{"WIDTH", width}, {"DEPTH", std::max<int64_t>(words, 2)}, {"FORWARD", forwards ? 1 : 0}},
          {{"clk", kClock, 1},
           {"enable", nets.enable, 1},
           {"read_address", nets.read_address, address_bits},
           {"write", nets.write, 1},
           {"write_address", nets.write_address, address_bits},
           {"write_data", nets.write_data, width},
           {"read_data", nets.read_data, width, true}}};
}

}  // namespace kpnc
