// The main program that `run` and `verify` put around generated C, for runtime/kpnc_harness.h.
#pragma once

#include "driver/harness/call_files.hpp"

namespace kpnc {

struct HarnessFiles {
  Path inputs, outputs, report;
  Path tally;  // The traffic between MPI ranks.
};

// Whether the code has the function of backend/pthread/interface.hpp, or those of backend/mpi/mpi.hpp.
enum class Workers : uint8_t { Threads, Ranks };

// The program reads the sizes from a file, so it tests the code for symbolic sizes.
std::string harness_text(const Kernel& kernel, Calls calls, const HarnessFiles& files, int threads,
                         Workers workers = Workers::Threads);

}  // namespace kpnc
