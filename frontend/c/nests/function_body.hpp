// Lowers a helper on scalars to a Function. One statement of the Program calls it, so it may loop on data.
#pragma once

#include "frontend/c/syntax/syntax.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::c_source {

// The routine's number in Kernel::functions, where it is added after its callees if it is not there yet.
// is_self_contained must hold for it.
size_t function_for(const Routine& routine, Kernel& kernel);

}  // namespace kpnc::c_source
