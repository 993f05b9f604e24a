// Whether a fault that the static lowering has proved really happens.
#pragma once

#include "frontend/c/syntax/usage.hpp"

namespace kpnc::c_source {

// That lowering assumes that both branches of a test on data run, and may fail before it sees a later break
// in the same loop. So the proof holds only if no test on data guards the line or any jump.
bool runs_whatever_the_data(const Location& line, const Unit& unit, const Usage& usage);

}  // namespace kpnc::c_source
