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

// One frame of a test bench. Arrays have their numbers in Circuit::kernel, and those in registers have the
// shape of their RegisterPort. All frames have the same sizes.
struct Frame {
  RunData inputs;
  // If set, the bench checks the results, and otherwise it writes them to files. Checked frames come first.
  std::optional<RunData> expected;
};

// The bench's time-out: so many cycles without a transfer mean a deadlock. `settings` is the number of
// register writes.
int64_t patience_for(const Circuit& circuit, size_t settings);

// The test bench of that design, as the module TOP_bench: bench.f lists its files.
GeneratedFiles print_bench(const Circuit& design, const std::vector<Frame>& frames);

// The file of a stream's unchecked results, and its parser, which gives an array for each frame.
std::string output_file(const StreamPort& stream);
std::vector<std::vector<std::byte>> parse_output(const StreamPort& stream, const std::string& text,
                                                 size_t frames);

}  // namespace kpnc::verilog
