// Builds and runs the test benches of runtime/cxx, for the SystemC and HLS targets.
#pragma once

#include "backend/cxx/test_bench.hpp"
#include "driver/targets/target.hpp"

namespace kpnc {

// `sizes` fixes all the kernel's parameters, or none.
cxx::Setup bench_setup(Compilation& compilation, const ParameterValues& sizes);

// The files of `generate`. If --input gave every argument, also a folder `data` with those and the
// reference's results, against which the bench checks itself.
GeneratedFiles with_test_data(Compilation& compilation,
                              const std::function<GeneratedFiles(cxx::Setup)>& generate);

// -O0 or -O1, for the C++ compiler. For a short run, optimising takes more time than it saves.
std::string optimisation_for(const Network& network, const ParameterValues& sizes);

// Builds FOLDER/testbench with $CXX, or c++. `build` has its sources and flags.
void build_bench(Compilation& compilation, const TemporaryFolder& folder, const Words& build);

// Runs the bench on FOLDER/data, and returns its figures, without the outputs. If the kernel fails, it calls
// `fail` with the failure's number, and that must throw.
RunResult launch_bench(Compilation& compilation, const TemporaryFolder& folder, const Words& arguments,
                       const std::vector<std::string>& channels, const std::function<void(int)>& fail);

// Makes one call with the bench of the compilation's network.
RunResult run_bench(Compilation& compilation, const TemporaryFolder& folder, const RunData& inputs,
                    const Words& arguments);

// For a kernel that keeps nothing between calls. `prepare` builds a bench for the sizes of a call, and `run`
// makes that call.
RunResult run_each_call(Calls calls, const std::function<void(const RunData&)>& prepare,
                        const std::function<RunResult(const RunData&)>& run);

}  // namespace kpnc
