// Clang's parser recurses without a bound, so a text that would overflow its stack must not reach it.
#pragma once

#include "model/support/diagnostic.hpp"

namespace kpnc::c_source {

// Throws UserError at a statement with too many operators, or too long a chain of conditions and loops.
void check_text_limits(const std::shared_ptr<const SourceFile>& file);

}  // namespace kpnc::c_source
