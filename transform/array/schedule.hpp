// The linear schedule of a grid: the smallest skews and strides at which every carried value is ready in
// time.
#pragma once

#include "transform/array/grid.hpp"

namespace kpnc::array_plan {

// The orders of the time loops that are worth trying. With a loop that carries no dependence inside, several
// sums are interleaved in one pipelined adder. With that loop outside, no partial sum has to be stored.
std::vector<std::vector<TimeLoop>> loop_orders(const Stage& stage, const Grid& grid,
                                               std::span<const Carry> carries);

// `latencies` has, for each Carry, the fewest cycles between its two iterations. Nothing if this order would
// run an iteration before one that it depends on.
std::optional<SpaceTime> schedule(const Grid& grid, std::vector<TimeLoop> order,
                                  std::span<const int64_t> latencies);

}  // namespace kpnc::array_plan
