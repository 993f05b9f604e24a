// --target verilog: a Circuit as SystemVerilog files, and a test bench for them.
#pragma once

#include <string>
#include <vector>

#include "backend/files.hpp"
#include "model/circuit/circuit.hpp"
#include "model/program/array_data.hpp"

namespace kpnc::verilog {

// A file for each module, files.f that lists them, and manifest.json.
GeneratedFiles print_design(const Circuit& circuit);

// A wrapper in plain Verilog, a FuseSoC core, the clock's constraint, and a C header of the registers.
GeneratedFiles print_handover(const Circuit& circuit, const GeneratedFiles& design, double clock_mhz);

// Arrays go by their numbers in Circuit::kernel. All frames have the same sizes.
struct Frame {
  RunData inputs;
  std::optional<RunData> expected;  // Frames that have this come first. The others' results go to files.
};

// The cycles without a transfer that prove a deadlock, in a bench that writes so many words to registers.
int64_t patience_for(const Circuit& circuit, size_t settings);

// The test bench of that design, as the module TOP_bench: bench.f lists its files.
GeneratedFiles print_bench(const Circuit& design, const std::vector<Frame>& frames);

// Where the bench writes the results that it does not check, and those of each frame as an array.
std::string output_file(const StreamPort& stream);
std::vector<std::vector<std::byte>> parse_output(const StreamPort& stream, const std::string& text,
                                                 size_t frames);

}  // namespace kpnc::verilog
