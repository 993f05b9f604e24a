// Where C means different things on different systems, as `long` does on Windows and `char` on Arm.
#pragma once

#include "frontend/c/clang/libclang.hpp"

namespace kpnc::c_source {

// The compiler's own macros that tell apart the systems on which these tokens differ. It may name too many.
std::set<std::string> system_macros_behind(const std::vector<Token>& tokens);

}  // namespace kpnc::c_source
