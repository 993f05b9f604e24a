// Lowers a C kernel into a tree of regions, as it is written.
#pragma once

#include "frontend/c/read_c.hpp"
#include "frontend/c/syntax/usage.hpp"

namespace kpnc::c_source {

CKernel lower_regions(const Unit& unit, const Usage& usage, const FrontendOptions& options);

}  // namespace kpnc::c_source
