// Removes a graph's dead logic, and counts all that does not go through the LUT mapper: blocks, carry chains
// and shift registers.
#pragma once

#include <map>

#include "analysis/resources/logic/graph.hpp"

namespace kpnc::logic {

struct Cells {
  Resources takes;                        // Blocks, carry chains and shift registers.
  std::map<size_t, int64_t> shared_uses;  // By the number of a shared graph.
  Word wanted;  // The bits that LUTs must compute. A bit that is listed twice is built twice.
};

// Moves multiplexers into the enables and resets of registers, for which it adds gates to the graph.
Cells cells_of(Graph& graph);

int64_t shift_register_luts(int64_t length, Family family);

}  // namespace kpnc::logic
