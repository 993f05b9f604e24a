// Sums and comparisons, on the carry chains that Yosys gives each family.
#pragma once

#include "analysis/resources/logic/graph.hpp"

namespace kpnc::logic {

// These are as wide as `a`.
Word add(Graph& graph, const Word& a, const Word& b);
Word subtract(Graph& graph, const Word& a, const Word& b);
Word incremented(Graph& graph, const Word& a);

struct Summand {
  Word word;
  bool is_subtracted = false;
};

// More than two summands go through a carry-save tree in LUTs, and then through one carry chain.
Word sum_of(Graph& graph, const std::vector<Summand>& summands, size_t bits);

Bit less(Graph& graph, const Word& a, const Word& b, bool is_signed = false);

}  // namespace kpnc::logic
