// Computes in the narrowest integers that the value ranges allow, so that vectors have many lanes.
#pragma once

#include "model/ranges/value_range.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// Every value keeps its type and its bits. Tests that the ranges decide become constants, and saturation that
// cannot happen is dropped. Floats that are exact multiples of a power of two are computed as integers of at
// least `least_bits`.
std::vector<ExprPtr> narrowed(std::span<const ExprPtr> roots, GraphRanges& ranges, int least_bits);

void narrow_arithmetic(Program& program);
void narrow_arithmetic(RegionTree& tree);

}  // namespace kpnc
