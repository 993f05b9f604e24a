// Builds and runs generated C that has the function of backend/pthread/interface.hpp, or those for MPI.
#pragma once

#include "backend/pthread/interface.hpp"
#include "driver/harness/harness.hpp"
#include "driver/targets/target.hpp"

namespace kpnc {

pthread::CodeOptions code_options(Compilation& compilation);

// `channels` names the entries of kpnc_run::traffic. The flags go to the C compiler.
RunResult run_c_program(Compilation& compilation, GeneratedFiles files, Calls calls,
                        const std::vector<std::string>& channels, const Words& flags,
                        Workers workers = Workers::Threads);

}  // namespace kpnc
