// A kernel's calls as the frames of its Circuit, for the test benches of Verilog, SystemC and HLS.
#pragma once

#include "backend/verilog/verilog.hpp"
#include "driver/targets/target.hpp"

namespace kpnc {

// In `verify`, every stream pauses in about so many cycles of a hundred.
constexpr int kStallPercent = 30;

// With the reference's results, for `compile`. If there are none, a note has said why.
std::vector<verilog::Frame> frames_to_ship(Compilation& compilation, const Circuit& circuit);

// The last are the calls. In `verify`, others with the reference's results may come first.
std::vector<verilog::Frame> frames_to_run(Compilation& compilation, const Circuit& circuit, Calls calls);

// Numbers the arrays as the compilation's kernel does, where they were numbered as the circuit's.
void renumber_results(Compilation& compilation, const Circuit& circuit, std::vector<RunData>& outputs);

// The C++ compiler's flag: optimising takes longer than a short run does.
std::string optimisation_for(const Circuit& circuit, size_t frames);

}  // namespace kpnc
