// A Network as a clocked SystemC model, with a test bench and a CMake file.
#pragma once

#include <vector>

#include "backend/cxx/test_bench.hpp"
#include "model/circuit/circuit_module.hpp"
#include "model/network/network.hpp"
#include "model/network/process_timing.hpp"

namespace kpnc::systemc {

// A channel's hardware, with the ports that transform/circuit/process/channel_circuit.hpp lists.
struct RtlChannel {
  Module module;
  int64_t capacity;
};

// The top module of all the channels' hardware, which Verilator must turn into the class Vchannels.
std::string rtl_top(const Kernel& kernel);

// `rtl` has an entry for each channel, or none. If the setup has no sizes, the model takes them at run time.
GeneratedFiles generate(const Network& network, const NetworkTiming& timing, const cxx::Setup& setup,
                        const std::vector<RtlChannel>& rtl = {});

}  // namespace kpnc::systemc
