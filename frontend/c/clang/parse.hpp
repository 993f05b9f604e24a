// Finds the kernel in a C file.
#pragma once

#include "frontend/c/syntax/syntax.hpp"
#include "frontend/options.hpp"

namespace kpnc::c_source {

// The kernel is the function that the options name; or else the one with a #pragma scop, the one named as
// the file, or the only one besides main that no other calls.
std::unique_ptr<const Unit> parse(const std::shared_ptr<const SourceFile>& file,
                                  const FrontendOptions& options);

}  // namespace kpnc::c_source
