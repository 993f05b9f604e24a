// A kernel's calls as the frames of its Circuit, for the test benches of Verilog, SystemC and HLS.
#pragma once

#include "backend/verilog/verilog.hpp"
#include "driver/targets/target.hpp"

namespace kpnc {

// In `verify`, each stream stalls in about this percentage of the cycles.
constexpr int kStallPercent = 30;

// The frames of the test bench that `compile` writes, with the reference's results. If there can be none, it
// prints a note that says why.
std::vector<verilog::Frame> frames_to_ship(Compilation& compilation, const Circuit& circuit);

// The calls as frames. For `verify`, it may put frames of other data first, which the bench checks against
// the reference.
std::vector<verilog::Frame> frames_to_run(Compilation& compilation, const Circuit& circuit, Calls calls);

// The circuit may come from another reading of the kernel. This changes the array numbers of the outputs from
// the circuit's to the compilation's.
void renumber_results(Compilation& compilation, const Circuit& circuit, std::vector<RunData>& outputs);

// -O0 or -O1, for the C++ compiler. For a short run, optimising takes more time than it saves.
std::string optimisation_for(const Circuit& circuit, size_t frames);

}  // namespace kpnc
