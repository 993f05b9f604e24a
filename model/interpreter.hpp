// The reference: runs a Program as written, one firing after another. Every target must give its bits.
#pragma once

#include "model/array_data.hpp"
#include "model/evaluator.hpp"
#include "model/program.hpp"

namespace kpnc {

// From the parameters and input arrays to the parameters and output arrays.
RunData interpret(const Program& program, const RunData& inputs, const LinkedCode& linked = {});

}  // namespace kpnc
