// Runs a tree on ranges in place of numbers, to bound its values for all data and any number of calls.
//
// Unlike flow_ranges it follows loops trip by trip and arrays element by element, so an FIR filter's sum is
// bounded by the sum of its coefficients' magnitudes. Where data steer a loop, or the budget is spent, it
// finds a fixed point instead.
#pragma once

#include <functional>

#include "model/ranges/value_range.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// Gets the function's number, and the ranges of the guard and the arguments.
using CallObserver = std::function<void(size_t function, std::span<const ValueRange> operands)>;

// limits[m] is a known bound on memory m, to which growing ranges are widened. `observe` is told of calls
// until its reports cover every value that a call can be given.
void run_on_intervals(const RegionTree& tree, const std::vector<ValueRange>& limits,
                      const CallObserver& observe);

}  // namespace kpnc
