// The notes that warn a user about a finished design.
#pragma once

#include "driver/options.hpp"
#include "model/circuit/circuit.hpp"

namespace kpnc {

// The estimate of a clock is rough, so a near miss does not count.
constexpr double kClockMargin = 1.1;

// Notes a clock that the design misses, arguments that are built in, memories of whole frames, and pragmas
// that are not met.
void add_design_notes(const Options& options, Circuit& circuit);

}  // namespace kpnc
