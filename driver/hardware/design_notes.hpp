// What a user should know of a finished design.
#pragma once

#include "driver/options.hpp"
#include "model/circuit/circuit.hpp"

namespace kpnc {

// The estimate of a clock is rough, so a near miss does not count.
constexpr double kClockMargin = 1.1;

// Of a clock that it misses, memories of whole frames, and pragmas that it does not meet. `speed` is the
// device's.
void add_design_notes(const Options& options, double speed, Circuit& circuit);

}  // namespace kpnc
