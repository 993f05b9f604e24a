// A call of a custom operator in hardware.
#pragma once

#include <span>
#include <vector>

#include "model/scalar/custom_operator.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// Its results: from an instance of its module if it has one that takes such numbers, and otherwise from the
// logic of its definition. Either way they have the ranges that the definition gives them.
std::vector<Number> build_custom_operator(Numbers& numbers, const OperatorPtr& custom,
                                          std::span<const Number> arguments);

}  // namespace kpnc
