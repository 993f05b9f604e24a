// What SystemC and HLS share where they are made from the hardware's Circuit, and not from a static network.
#pragma once

#include "backend/cxx/stream_data.hpp"
#include "driver/harness/circuit_frames.hpp"

namespace kpnc {

// Whether the kernel, the options or so many calls need more than the model of a static network has.
bool needs_circuit(Compilation& compilation, size_t calls);

// The circuit that --target verilog would build. Prints its notes too.
Circuit circuit_for_model(Compilation& compilation, const ParameterValues& sizes);

// For a network, whose processes are not the user's loops.
void note_unused_hints(const Kernel& kernel);

// Nothing if there are no frames.
std::optional<cxx::StreamRun> stream_run(const std::vector<verilog::Frame>& frames);

// What `generate` returns, and a folder `data` against which its bench checks itself.
GeneratedFiles with_frames(
    Compilation& compilation, const Circuit& circuit,
    const std::function<GeneratedFiles(const cxx::Setup&, const std::optional<cxx::StreamRun>&)>& generate);

struct FrameBench {
  Words arguments;
  std::vector<std::string> channels;  // Those whose traffic it records.
  std::vector<Note> failures;         // By the numbers that it stops with, from 1.
};

// Runs the bench that was built in the folder, and returns the results of the last `calls` frames.
RunResult run_frames(Compilation& compilation, const Circuit& circuit, const TemporaryFolder& folder,
                     const std::vector<verilog::Frame>& frames, size_t calls, const FrameBench& built);

}  // namespace kpnc
