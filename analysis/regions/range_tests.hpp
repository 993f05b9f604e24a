// What the outcome of a test says about the scalars in it.
#pragma once

#include <vector>

#include "model/ranges/value_range.hpp"

namespace kpnc {

// Narrows `memories`, of which `graph` knows the leaves. Returns false if the outcome is impossible.
bool assume_outcome(const ExprPtr& condition, bool holds, GraphRanges& graph,
                    std::vector<ValueRange>& memories);

}  // namespace kpnc
