// Octave as a second opinion on what a MATLAB kernel means.
#pragma once

#include "driver/compilation.hpp"
#include "driver/harness/call_files.hpp"

namespace kpnc {

// Octave's sums and matrix products may add in another order. In units of the last place: see `difference`.
constexpr int kOctaveTolerance = 256;

// The results of the user's file, call after call, in one run of Octave on the same arguments. Throws
// UserError if that fails.
std::vector<DataArray> run_in_octave(Compilation& compilation, Calls calls);

}  // namespace kpnc
