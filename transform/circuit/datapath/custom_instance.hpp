// A call of a custom operator in hardware.
#pragma once

#include <span>
#include <vector>

#include "model/scalar/custom_operator.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// Instantiates the operator's Verilog module, or builds its definition as logic if no module takes such
// operands. Either way, the results have the ranges that follow from the definition.
std::vector<Number> build_custom_operator(Numbers& numbers, const OperatorPtr& custom,
                                          std::span<const Number> arguments);

}  // namespace kpnc
