// Compiles the most general code that can serve one call from Octave or Python, so that later calls can reuse
// it.
#pragma once

#include "backend/host/entry.hpp"
#include "driver/compilation.hpp"
#include "frontend/matlab/matlab.hpp"

namespace kpnc {

struct PreparedCall {
  GeneratedFiles files;  // Empty after a refusal.
  Kernel kernel;
  // The results that the MATLAB function declares. The kernel may compute only the first few.
  std::optional<size_t> result_count;
  std::optional<UserError> refusal;
  bool is_refusal_general = false;  // Whether other sizes and values would be refused too.
  matlab::FilesRead sources;
};

// The arguments are Options::values, in order. A C kernel needs none.
PreparedCall prepare_call(const Options& options);

}  // namespace kpnc
