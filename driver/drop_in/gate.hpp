// The gate is the function that the user's file calls. It checks the generated kernel's assumptions, and runs
// the kernel if they hold.
#pragma once

#include "driver/compilation.hpp"

namespace kpnc {

// How the generated kernel treats its arrays.
enum class Reach : uint8_t {
  OwnElements,  // It touches what the original does.
  WholeArrays,  // It streams every element in and out.
};

// The function that the user's file calls. It returns whether it has run the kernel.
struct GateCode {
  std::string declaration;  // In types that need no header.
  std::string call;         // With the user's variables, `kpnc_same_macros` and `kpnc_result`.
  std::string result_type;  // Of kpnc_result, if the kernel returns a value.
  std::string source;
};

GateCode make_gate(Compilation& compilation, const std::string& name, Reach reach);

}  // namespace kpnc
