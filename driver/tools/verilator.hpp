// SystemVerilog as C++, through Verilator.
#pragma once

#include "driver/system/files.hpp"
#include "driver/system/process.hpp"

namespace kpnc {

// Runs Verilator in the folder. Returns what a C++ compiler needs to build the model into a program.
Words verilate(const TemporaryFolder& folder, const Words& arguments);

// Builds the program FOLDER/bench from a test bench whose only port is its clock. The folder must hold
// runtime/verilog/verilator_main.cpp.
void build_verilog_bench(const TemporaryFolder& folder, const Words& arguments,
                         const std::string& optimisation);

}  // namespace kpnc
