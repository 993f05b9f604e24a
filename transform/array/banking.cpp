#include "transform/array/banking.hpp"

#include <algorithm>

namespace kpnc::array_plan {
namespace {

bool mentions(const IndexExpr& expr, size_t loop) {
  return expr == IndexExpr::counter(loop) ||
         std::ranges::any_of(expr.operands,
                             [&](const IndexExpr& operand) { return mentions(operand, loop); });
}

bool has_key(const Input& input, const Axis& axis) {
  return axis.loop && std::ranges::count(input.keys, axis.loop, &Key::loop) > 0;
}

void set_banks(Banking& banking, const std::vector<Position>& users) {
  const Banks owners{.is_shared = banking.shared_axes()};
  banking.banks.clear();
  for (const Position& user : users) banking.banks.push_back(owners.owner_of(user));
  std::ranges::sort(banking.banks);
  banking.banks.erase(std::unique(banking.banks.begin(), banking.banks.end()), banking.banks.end());
}

// The fewest cycles for a hop at which collected results never collide. An element writes in bursts, and the
// bursts of all others on the axis must fit in the gap between two of its own.
int64_t least_hop(const std::vector<bool>& is_fixed, const SpaceTime& mapping, const Axis& axis) {
  int64_t burst = 1;
  for (size_t at = mapping.loops.size();;) {
    while (at > 0 && (is_fixed[mapping.loops[at - 1].loop] || mapping.loops[at - 1].trips == 1)) --at;
    const int64_t hop = std::max<int64_t>(burst - axis.skew, 1);
    if (at == 0) return hop;
    const TimeLoop& loop = mapping.loops[--at];
    if ((axis.size - 1) * (axis.skew + hop) + burst <= loop.stride) return hop;
    burst += (loop.trips - 1) * loop.stride;
  }
}

}  // namespace

std::optional<size_t> Banking::axis_of(const Key& key) const {
  return key.loop ? SpaceTime{axes}.axis_of(*key.loop) : std::nullopt;
}

IndexExpr Banking::address(const Input& input, std::span<const IndexExpr> keys,
                           std::span<const IndexExpr> tile_numbers,
                           std::span<const IndexExpr> positions) const {
  IndexExpr offset = 0;
  for (size_t at = 0; at < keys.size(); ++at) {
    const Key& key = input.keys[at];
    const std::optional<size_t> axis = axis_of(key);
    offset = axis ? offset * tiles[*axis] + tile_numbers[*axis]
                  : offset * (key.last - key.first + 1) + (keys[at] - key.first);
  }
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (spreads[axis] == Spread::Collected) offset = offset * axes[axis].size + positions[axis];
  }
  return offset;
}

int64_t Banking::depth(const Input& input) const {
  int64_t words = 1;
  for (const Key& key : input.keys) {
    const std::optional<size_t> axis = axis_of(key);
    words *= !axis ? key.last - key.first + 1
                   : tiles[*axis] * (spreads[*axis] == Spread::Collected ? axes[*axis].size : 1);
  }
  return words;
}

std::array<bool, 2> Banking::shared_axes() const {
  const auto is_shared = [](Spread spread) {
    return spread == Spread::Shared || spread == Spread::Collected;
  };
  return {is_shared(spreads[0]), is_shared(spreads[1])};
}

Banking feed_banking(const Input& input, size_t operand, const Grid& grid) {
  Banking banking{grid.axes, grid.tiles};
  for (size_t at = 0; at < grid.axes.size(); ++at) {
    const Axis& axis = grid.axes[at];
    if (axis.loop &&
        std::ranges::any_of(input.keys, [&](const Key& key) { return mentions(key.read, *axis.loop); }))
      banking.spreads[at] = has_key(input, axis) ? Spread::Split : Spread::Apart;
  }
  std::vector<Position> users;
  for (const Element& element : grid.elements) {
    if (element.takes[operand]) users.push_back(element.position);
  }
  set_banks(banking, users);
  return banking;
}

std::vector<Banking> drain_bankings(const Input& input, const std::vector<bool>& is_fixed,
                                    const std::vector<Position>& writers, const Grid& grid,
                                    const SpaceTime& mapping) {
  Banking each{grid.axes, grid.tiles};
  for (size_t at = 0; at < grid.axes.size(); ++at)
    each.spreads[at] = has_key(input, grid.axes[at]) ? Spread::Split : Spread::Apart;
  each.banks = writers;
  std::vector<Banking> ways = {each};
  for (size_t at = 0; at < grid.axes.size(); ++at) {
    if (each.spreads[at] != Spread::Split) continue;
    Banking& collected = ways.emplace_back(each);
    collected.spreads[at] = Spread::Collected;
    collected.hop_cycles = least_hop(is_fixed, mapping, mapping.axes[at]);
    set_banks(collected, writers);
  }
  return ways;
}

std::vector<bool> fixed_loops(const Input& input) {
  const isl::set writes = input.mapping.range();
  std::vector<bool> is_fixed;
  for (size_t loop = 0; loop < rank_of(writes); ++loop)
    is_fixed.push_back(least_of(writes, loop).eq(greatest_of(writes, loop)));
  return is_fixed;
}

}  // namespace kpnc::array_plan
