// What the outcome of a test says about the scalars in it.
#pragma once

#include <vector>

#include "model/ranges/value_range.hpp"

namespace kpnc {

// Narrows the ranges in `memories`, given that `condition` equals `holds`. `graph` gives the ranges before
// the test. Returns false if that outcome is impossible.
bool assume_outcome(const ExprPtr& condition, bool holds, GraphRanges& graph,
                    std::vector<ValueRange>& memories);

}  // namespace kpnc
