// A netlist as SystemVerilog that Verilator, Yosys and Icarus all take.
#pragma once

#include <string>

#include "backend/files.hpp"
#include "model/circuit_module.hpp"

namespace kpnc::verilog {

std::string print_module(const Module& module);

// Adds NAME.sv, and the files of hw/ that the module needs. Each file holds one module, of its own name.
// transform/circuit/channel_circuit.hpp makes the module of a channel, and lists its ports.
void add_module(GeneratedFiles& files, const Module& module);

}  // namespace kpnc::verilog
