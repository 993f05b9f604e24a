// The hardware of one channel: a FIFO or a reordering memory of hw/, and the address generators that it
// needs.
#pragma once

#include "model/circuit/circuit_module.hpp"
#include "model/network/network.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

struct ChannelShape {
  int width;      // Of a token, in bits.
  int64_t depth;  // At least the channel's `min_size`. A reordering memory rounds it up to a power of two.
};

// A deeper kpnc_fifo is a RAM. This must match its parameter IN_RAM.
constexpr int64_t kMostInRegisters = 8;

struct ChannelCircuit {
  Module module;
  int64_t capacity;  // The tokens that its memory has cells for.
};

// Cycles from the write of a token until it can be read.
inline int latency_of(const Channel& channel, int64_t depth) {
  return channel.window || depth > kMostInRegisters ? 2 : 1;
}

// A module that stands alone, whatever the channel's type. Its ports, after clk and rst_n:
//
//   in_data[width], in_valid, in_ready       one transfer for each write, in the producer's order
//   out_data[width], out_valid, out_ready    one transfer for each read, in the consumer's order
//
// A transfer takes place at a rising edge at which valid and ready both hold. in_ready and the outputs
// depend on the state alone. Frames follow each other without a reset.
// backend/verilog/print_module.hpp turns the module into files. `sizes` fixes every parameter.
ChannelCircuit channel_circuit(const Network& network, size_t channel, const ParameterValues& sizes,
                               const ChannelShape& shape, const Timing& timing = {});
// The same, where registers may set the sizes.
ChannelCircuit channel_circuit(const Network& network, size_t channel, const ChannelShape& shape,
                               const CircuitOptions& options);

}  // namespace kpnc
