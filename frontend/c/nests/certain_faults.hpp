// Whether a fault that the static lowering has proved really happens.
#pragma once

#include "frontend/c/syntax/usage.hpp"

namespace kpnc::c_source {

// That lowering takes both sides of a test on data, and has not yet seen a jump further down in a loop. So
// its proof holds only for a line that neither of those can keep from running.
bool runs_whatever_the_data(const Location& line, const Unit& unit, const Usage& usage);

}  // namespace kpnc::c_source
