// Runs a tree on ranges in place of numbers, to bound its values for all data and any number of calls.
//
// Unlike flow_ranges it follows loops trip by trip and arrays element by element, so the sum of a filter gets
// the sum of its coefficients' sizes. Where the data steer, or its budget is spent, it finds a fixed point.
#pragma once

#include <functional>

#include "model/ranges/value_range.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// Gets the function's number, and the ranges of the guard and the arguments.
using CallObserver = std::function<void(size_t function, std::span<const ValueRange> operands)>;

// `limits` hold all that each memory can get. All that a call can be given is among what `observe` is told.
void run_on_intervals(const RegionTree& tree, const std::vector<ValueRange>& limits,
                      const CallObserver& observe);

}  // namespace kpnc
