// What the SystemC and HLS targets share when they are generated from a Circuit, and not from a static
// network.
#pragma once

#include "backend/cxx/stream_data.hpp"
#include "driver/harness/circuit_frames.hpp"

namespace kpnc {

// Whether the model must come from a Circuit: for AXI ports, hardware options, a kernel that is not static,
// or state across several calls.
bool needs_circuit(Compilation& compilation, size_t calls);

// The circuit that --target verilog would build. Prints its notes too.
Circuit circuit_for_model(Compilation& compilation, const ParameterValues& sizes);

// Notes that pragmas have no effect on a network, whose processes are not the user's loops.
void note_unused_hints(const Kernel& kernel);

// Nothing if there are no frames.
std::optional<cxx::StreamRun> stream_run(const std::vector<verilog::Frame>& frames);

// The files of `generate`, plus a folder `data` with the inputs and expected results for the test bench.
GeneratedFiles with_frames(
    Compilation& compilation, const Circuit& circuit,
    const std::function<GeneratedFiles(const cxx::Setup&, const std::optional<cxx::StreamRun>&)>& generate);

struct FrameBench {
  Words arguments;
  std::vector<std::string> channels;  // Those whose traffic it records.
  std::vector<Note> failures;         // Element k - 1 is the error behind the bench's failure number k.
};

// Runs the bench that was built in the folder, and returns the results of the last `calls` frames.
RunResult run_frames(Compilation& compilation, const Circuit& circuit, const TemporaryFolder& folder,
                     const std::vector<verilog::Frame>& frames, size_t calls, const FrameBench& built);

}  // namespace kpnc
