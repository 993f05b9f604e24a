// Helper functions on scalars, which run within one firing and so may loop on data.
#pragma once

#include "frontend/c/syntax/syntax.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::c_source {

// The routine's number in Kernel::functions, where it is added after its callees if it is not there yet.
// It must be self-contained, as usage.hpp has it.
size_t function_for(const Routine& routine, Kernel& kernel);

}  // namespace kpnc::c_source
