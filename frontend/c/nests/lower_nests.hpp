// Lowers a static C kernel to a Program: loop nests with affine bounds and subscripts.
#pragma once

#include "frontend/c/nests/state/decisions.hpp"
#include "frontend/c/read_c.hpp"
#include "frontend/c/syntax/usage.hpp"

namespace kpnc::c_source {

// Throws ProvenFault for a fault such as an access outside its array, and any other UserError if the kernel
// is not static. `decisions` then shows what was guessed on the way.
CKernel lower_nests(const Unit& unit, const Usage& usage, const FrontendOptions& options,
                    Decisions& decisions);

}  // namespace kpnc::c_source
