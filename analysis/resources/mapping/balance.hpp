// Prepares the combinational logic for the LUT mapper.
#pragma once

#include "analysis/resources/logic/graph.hpp"

namespace kpnc::logic {

// A graph of inputs, And and Xor, each after its operands, whose outputs are the wanted bits. Chains of
// And and Or have become trees.
Graph balanced(const Graph& graph, const Word& wanted);

}  // namespace kpnc::logic
