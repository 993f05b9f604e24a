// Builds and runs the test benches of runtime/bench, for the SystemC and HLS targets.
#pragma once

#include "backend/bench/bench.hpp"
#include "driver/target.hpp"

namespace kpnc {

// `sizes` fixes all the kernel's parameters, or none.
bench::Setup bench_setup(Compilation& compilation, const ParameterValues& sizes);

// What `generate` returns for the setup. If --input gave every argument, also a folder `data` with them and
// the reference's results, against which the bench checks itself.
GeneratedFiles with_test_data(Compilation& compilation,
                              const std::function<GeneratedFiles(bench::Setup)>& generate);

// The compiler's flag: optimising takes longer than a small run does.
std::string optimisation_for(const Network& network, const ParameterValues& sizes);

// Builds a bench in the folder with $CXX, or c++, and runs it. `build` has its sources and flags.
RunResult run_bench(Compilation& compilation, const TemporaryFolder& folder, const Words& build,
                    const RunData& inputs, const Words& arguments);

}  // namespace kpnc
