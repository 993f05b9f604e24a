// --operators: reads the library, and tries the implementations that a target is about to use.
#pragma once

#include <string>

#include "driver/compilation.hpp"
#include "driver/operators/checks.hpp"

namespace kpnc {

// Sets options.network.operators. A --latency that names an operator moves into that library.
void read_operator_library(Options& options, Kernel& kernel);

// These try the implementations that a target is about to use. Only `verify` tries the built-in ones.
void check_operators(Compilation& compilation, Dialect dialect);
// Also notes the operators whose modules could not be used.
void check_operators(Compilation& compilation, Circuit& circuit);

// For a target that gave other results: a line with the implementations that it ran, if there are any.
std::string suspect_operators(Compilation& compilation, std::string_view target);

}  // namespace kpnc
