// Plain delays in place of operations, in a circuit that is only good for counting cycles.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/program/kernel.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// Returns what `build` makes of an operation or a call. If that has no hardware, or --latency names it and
// its hardware has no latency to set, the results come from a plain delay instead.
std::vector<Number> built_or_stood_in(Numbers& numbers, const Kernel& kernel, const Expr& node,
                                      std::span<const Number> operands,
                                      const std::function<std::vector<Number>()>& build);

}  // namespace kpnc
