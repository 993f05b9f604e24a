// Plain delays in place of operations, in a circuit that is only good for counting cycles.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/program/kernel.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// The results of an operation or a call, as `build` makes them. If it has no hardware, or the user gives it
// cycles that its hardware does not take, they come from a delay of those cycles instead.
std::vector<Number> built_or_stood_in(Numbers& numbers, const Kernel& kernel, const Expr& node,
                                      std::span<const Number> operands,
                                      const std::function<std::vector<Number>()>& build);

}  // namespace kpnc
