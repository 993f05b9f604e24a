// Rewrites `clear` and `clearvars` as assignments, so that the analysis of flow sees which variables they
// remove.
#pragma once

#include "frontend/matlab/syntax/syntax.hpp"

namespace kpnc::matlab {

// "clear all" and "clear functions" clear this name. It stands for the persistent variables of all functions.
constexpr const char* kAllFunctions = "#functions";

// "clear a" becomes "a = ~". So does "clear", "clear a*" or "clearvars -except b", for each variable that may
// have a value there. Any other form stays a call, which lowering refuses.
void expand_clears(Routine& routine);

}  // namespace kpnc::matlab
