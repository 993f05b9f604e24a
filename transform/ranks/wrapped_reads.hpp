// Reads that wrap round at a periodic border.
#pragma once

#include "model/program/program.hpp"

namespace kpnc::ranks {

// Splits a read such as a(mod(i, n) + 1) into one read for each affine piece. All but the piece at the border
// then find their elements on nearby lines.
void split_wrapped_reads(Program& program);

}  // namespace kpnc::ranks
