// A netlist as SystemVerilog that Verilator, Yosys and Icarus all take.
#pragma once

#include <string>

#include "backend/files.hpp"
#include "model/circuit/circuit_module.hpp"

namespace kpnc::verilog {

std::string print_module(const Module& module);

// Adds NAME.sv, and the files of hw/ that the module needs. Each file holds one module, of its own name.
// transform/circuit/process/channel_circuit.hpp makes the module of a channel, and lists its ports.
void add_module(GeneratedFiles& files, const Module& module);

// Adds a file that names all the others, for a simulator's -f.
void add_file_list(GeneratedFiles& files, const std::string& name);

// An instance of a custom operator's module, on signals for clk, enable, the arguments and the results.
std::string custom_instance(const Operator& unit, const std::string& name,
                            const std::vector<std::string>& signals);
// Adds the files of that module, under names that no other file has, and returns those.
std::vector<std::string> add_custom_files(GeneratedFiles& files, const CustomOperator& custom);

}  // namespace kpnc::verilog
