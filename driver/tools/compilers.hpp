// The system's C and C++ compilers: $CC and $CXX, with $KPNC_CFLAGS or $KPNC_CXXFLAGS after the arguments.
#pragma once

#include <cstdint>

#include "driver/system/process.hpp"

namespace kpnc {

enum class Dialect : uint8_t { C, Cxx };

Outcome run_compiler(Dialect dialect, const Words& arguments);

// Call it when a build has failed, before blaming the code. Throws UserError if the compiler, as the
// environment sets it up, cannot even build an empty program.
void require_working_compiler(Dialect dialect);

// For code that we generated, so a failure that is not the compiler's is an InternalError.
void compile_generated_c(const Words& arguments);
void compile_generated_cxx(const Words& arguments);

}  // namespace kpnc
