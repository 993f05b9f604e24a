// A RAM whose read is an operator, for a pipeline to schedule.
#pragma once

#include "model/circuit/circuit_module.hpp"
#include "transform/circuit/netlist/timing.hpp"

namespace kpnc {

// Its operands are the address to read, then whether to write, where and what. The latency is 1 or 2.
inline Operator ram_operator(int width, int64_t depth, int latency) {
  const int address_bits = Range{0, depth - 1}.bits();
  Operator ram{.module = "kpnc_ram",
               .parameters = {{"WIDTH", width}, {"DEPTH", depth}},
               .latency = latency,
               .delay = kLutDelay,
               .port_bits = {address_bits, 1, address_bits, width},
               .port_names = {"read_address", "write", "write_address", "write_data", "read_data"}};
  if (latency > 1) ram.parameters.push_back({"LATENCY", latency});
  return ram;
}

}  // namespace kpnc
