#include "transform/array/schedule.hpp"

#include <algorithm>

namespace kpnc::array_plan {
namespace {

constexpr size_t kMostPermutedLoops = 4;
constexpr size_t kMostMovedLoops = 5;

}  // namespace

std::vector<std::vector<TimeLoop>> loop_orders(const Stage& stage, const Grid& grid,
                                               std::span<const Carry> carries) {
  std::vector<TimeLoop> loops;
  for (size_t loop = 0; loop < stage.extents.size(); ++loop) {
    const std::optional<size_t> axis = SpaceTime{grid.axes}.axis_of(loop);
    loops.push_back({loop, axis ? grid.tiles[*axis] : stage.extents[loop]});
  }
  const auto first_running =
      std::stable_partition(loops.begin(), loops.end(), [](const TimeLoop& loop) { return loop.trips == 1; });
  const auto by_number = [](const TimeLoop& a, const TimeLoop& b) { return a.loop < b.loop; };
  std::vector<std::vector<TimeLoop>> orders = {loops};
  if (static_cast<size_t>(loops.end() - first_running) <= kMostPermutedLoops) {
    while (std::next_permutation(first_running, loops.end(), by_number)) orders.push_back(loops);
    return orders;
  }
  size_t moved = 0;
  for (size_t loop = loops.size(); loop-- > 0 && moved < kMostMovedLoops;) {
    if (std::ranges::any_of(carries, [&](const Carry& carry) { return carry.distance[loop] != 0; })) continue;
    ++moved;
    for (size_t at = 0, count = orders.size(); at < count; ++at) {
      std::vector<TimeLoop> order = orders[at];
      std::stable_partition(order.begin(), order.end(),
                            [&](const TimeLoop& other) { return other.loop != loop; });
      orders.push_back(std::move(order));
    }
  }
  return orders;
}

std::optional<SpaceTime> schedule(const Grid& grid, std::vector<TimeLoop> order,
                                  std::span<const int64_t> latencies) {
  SpaceTime mapping{grid.axes, std::move(order)};
  // Think of the time counters, followed by the positions, as the digits of a number, and of strides and
  // skews as their weights. The weights are set from the last digit to the first. Each is raised until the
  // routes whose first difference is in that digit have enough cycles.
  const size_t loops = mapping.loops.size(), digits = loops + mapping.axes.size();
  const auto difference = [&](const Route& route, size_t digit) {
    return digit < loops ? route.hop.counters[mapping.loops[digit].loop]
                         : route.position[digit - loops] - route.hop.from[digit - loops];
  };
  int64_t span = 1;
  for (size_t digit = digits; digit-- > 0;) {
    int64_t& weight = digit < loops ? mapping.loops[digit].stride : mapping.axes[digit - loops].skew;
    weight = digit < loops ? span : 1;
    for (const Route& route : grid.routes) {
      size_t first = 0;
      while (difference(route, first) == 0) ++first;
      if (first != digit) continue;
      const int64_t step = difference(route, digit);
      if (step < 0) return std::nullopt;
      const int64_t missing = latencies[route.carry] - cycles_of(mapping, route.hop, route.position);
      if (missing > 0) weight += (missing + step - 1) / step;
    }
    if (digit < loops) span += (mapping.loops[digit].trips - 1) * weight;
  }
  return mapping;
}

}  // namespace kpnc::array_plan
