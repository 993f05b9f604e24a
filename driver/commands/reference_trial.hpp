// The calls that `verify` makes: the user's data, and random ones on which the kernel runs to its end.
#pragma once

#include "driver/targets/target.hpp"

namespace kpnc {

struct ReferenceTrial {
  std::vector<RunData> calls;
  RunResult result;
};

// Throws UserError if the reference fails on the given data, or on every kind of random data.
ReferenceTrial reference_trial(Compilation& compilation);

}  // namespace kpnc
