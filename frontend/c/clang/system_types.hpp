// Where C means different things on different systems, as `long` does on Windows and `char` on Arm.
#pragma once

#include "frontend/c/clang/libclang.hpp"

namespace kpnc::c_source {

// The predefined macros on which the meaning of these tokens depends, such as __LP64__ for `long`. It may
// name too many.
std::set<std::string> system_macros_behind(const std::vector<Token>& tokens);

}  // namespace kpnc::c_source
