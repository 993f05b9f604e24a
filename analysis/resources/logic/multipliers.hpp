// Products, in the DSP blocks or the LUTs that Yosys gives them.
#pragma once

#include "analysis/resources/logic/graph.hpp"

namespace kpnc::logic {

// The low `bits` of a * b.
Word multiply(Graph& graph, Word a, Word b, size_t bits, bool is_signed);

// Whether the DSP block of this product could add to it in its post-adder, if nothing else read the product.
bool has_spare_adder(const Graph& graph, const Word& product, size_t sum_bits);
// Whether this signed product fits one DSP block, whose pre-adder could compute the longer factor.
bool has_adder_before(const Graph& graph, const Word& longer, const Word& shorter, size_t bits);
// A sum inside a DSP block, which takes no LUT. It is as wide as `a`.
Word added_in_block(Graph& graph, const Word& a, const Word& b);

}  // namespace kpnc::logic
