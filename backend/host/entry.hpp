// A kernel's entry for Octave, MATLAB and Python: it checks a kpnc_host's arguments, and calls the function
// of backend/pthread/interface.hpp. mex_gateway and library_entry throw UserError for a kernel that could not
// stand in for the user's function.
#pragma once

#include "backend/files.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::host {

struct EntryOptions {
  // The shape of each argument that the kernel was specialised for, by name. One that is missing is a scalar.
  std::map<std::string, std::vector<int64_t>> fixed_shapes;
  // The kernel is right only for a call that asks for all its results, since it looks at nargout.
  bool has_exact_results = false;
};

// Whether a C kernel writes this binding in the caller's memory. The host allocates every other result.
bool is_updated_in_place(const Kernel& kernel, const Binding& binding);

// NAME.c, and the headers that it needs besides the function's own files.
GeneratedFiles mex_gateway(const Kernel& kernel, const EntryOptions& options);
// Likewise, for a shared library that exports kpnc_library_call and kpnc_library_end.
GeneratedFiles library_entry(const Kernel& kernel, const EntryOptions& options);

}  // namespace kpnc::host
