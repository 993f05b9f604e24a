// The lengths suit a first-level cache of 32 KB and a second of 512 KB or more, with elements of 8 bytes.
#include "transform/tile/schedule/tile_shape.hpp"

#include <algorithm>

#include "transform/tile/schedule/leaves.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::tile {
namespace {

constexpr int64_t kPanelRows = 96;  // The rows of a matrix product that share one packed panel.
constexpr int64_t kPanelColumns = 256;
constexpr int64_t kPanelDepth = 128;
constexpr int64_t kLongRun = 2048;  // Neighbouring elements: enough for the prefetcher to pay.
constexpr int64_t kShortRows = 512;
constexpr int64_t kColumnPanel = 64;
constexpr int64_t kStreams = 16;  // Array rows that are walked side by side.
constexpr int64_t kStripedRows = 32;
constexpr int64_t kTimeSteps = 16;
constexpr int64_t kPlanes = 4;
constexpr int64_t kUsualCost = 32;

class Shaper {
 public:
  Shaper(const Planning& planning, const Group& group, const Band& band, size_t leader, const Order& order)
      : planning_(planning), part_(group.parts[leader]), band_(band), leader_(leader), order_(order) {
    is_pipelined_ = !group.is_shared && !band[0].is_parallel;
    revisits_ = std::ranges::any_of(band, [&](const Direction& direction) {
      return !direction.is_parallel && role(direction) == Role::Outer;
    });
  }

  // The key for nesting: parallel directions go outermost, for the threads, and reductions innermost. Skewed
  // directions keep their order.
  std::tuple<bool, bool, bool, int> rank(const Direction& direction) const {
    const bool is_short = direction.is_parallel && counter(direction) &&
                          is_narrow(part_.domain, *counter(direction), planning_.least_width());
    return {!direction.is_parallel, direction.skew != 0, is_short,
            direction.skew != 0 ? 0 : static_cast<int>(role(direction))};
  }

  int64_t length(const Direction& direction) const {
    const bool is_matrix = order_.kind == Order::Kind::RegisterTile && order_.rows;
    switch (role(direction)) {
      case Role::Rows: return is_matrix ? kPanelRows : direction.is_parallel ? kStreams : kStripedRows;
      case Role::Reduction: return is_matrix || !jumps(*counter(direction)) ? kPanelDepth : kStreams;
      case Role::Inner: return inner_length(is_matrix);
      case Role::Outer: return outer_length(direction, is_matrix);
    }
    return 1;
  }

  int64_t least_length(const Direction& direction) const {
    if (role(direction) != Role::Inner || order_.kind == Order::Kind::RegisterTile) return length(direction);
    if (revisits_columns()) return kColumnPanel;
    return order_.kind == Order::Kind::Lanes ? length(direction)
                                             : std::max<int64_t>(1, length(direction) / 4);
  }

  int64_t quantum(const Direction& direction) const {
    if (role(direction) == Role::Outer || cost() >= kHeavyCost) return 1;
    const int64_t vectors =
        order_.kind == Order::Kind::RegisterTile && role(direction) == Role::Inner ? 4 : 1;
    return vectors * quantum_for(planning_, part_, order_, counter(direction));
  }

 private:
  enum class Role : uint8_t { Outer, Rows, Inner, Reduction };

  std::optional<size_t> counter(const Direction& direction) const { return direction.counters[leader_]; }
  int64_t cost() const { return cost_of(planning_.program.kernel, planning_.statement(part_)); }

  Role role(const Direction& direction) const {
    if (!counter(direction)) return Role::Outer;
    if (counter(direction) == order_.inner) return Role::Inner;
    if (counter(direction) == order_.rows) return Role::Rows;
    return std::ranges::count(order_.reduction, *counter(direction)) > 0 ? Role::Reduction : Role::Outer;
  }

  // Whether a step of the counter moves some access along a dimension that is not contiguous.
  bool jumps(size_t counter) const {
    const Statement& statement = planning_.statement(part_);
    const auto is_far = [&](const Access& access) {
      return strides_of(planning_.program.kernel, statement, access)[counter] == Stride::Far;
    };
    return std::ranges::any_of(statement.reads, is_far) || std::ranges::any_of(statement.writes, is_far);
  }

  int64_t outer_length(const Direction& direction, bool is_matrix) const {
    if (!direction.is_parallel) return part_.depth() == 2 ? 4 * kTimeSteps : kTimeSteps;
    if (is_matrix || cost() >= kHeavyCost) return kPlanes;
    if (transposes()) return kColumnPanel;
    // With a short inner loop, take many outer iterations, so that a tile is worth a call.
    return order_.inner && is_narrow(part_.domain, *order_.inner, kStreams) ? kShortRows : kStreams;
  }

  int64_t inner_length(bool is_matrix) const {
    if (is_matrix) return is_pipelined_ ? kPanelColumns / 2 : kPanelColumns;
    if (revisits_columns()) return order_.kind == Order::Kind::Lanes ? 3 * kColumnPanel : kColumnPanel;
    if (transposes()) return kColumnPanel;
    const bool has_lanes = order_.kind == Order::Kind::Lanes && !is_pipelined_ && cost() < kHeavyCost;
    if (has_lanes) return kLongRun * 8 / narrowest_bytes(planning_.statement(part_));
    return std::max<int64_t>(1, kLongRun * kUsualCost / std::max(kUsualCost, cost()));
  }

  // Whether a serial outer loop walks whole, uncut columns again and again. A tile must then have few
  // columns, to stay in the cache.
  bool revisits_columns() const { return revisits_ && part_.depth() > band_.size(); }

  bool transposes() const {
    return order_.kind == Order::Kind::Lanes && band_.size() > 1 && jumps(*order_.inner);
  }

  const Planning& planning_;
  const Part& part_;
  const Band& band_;
  size_t leader_;
  const Order& order_;
  bool is_pipelined_;
  bool revisits_;
};

}  // namespace

std::vector<Side> tile_shape(const Planning& planning, const Group& group, const Band& band, size_t leader,
                             const Order& order) {
  // A register tile without a reduction walks memory as plain vectors do.
  const bool is_window = order.kind == Order::Kind::RegisterTile && order.reduction.empty();
  const Order walk = is_window ? Order{.kind = Order::Kind::Lanes, .inner = order.inner} : order;
  const Shaper shaper(planning, group, band, leader, walk);
  Band directions = band;
  std::erase_if(directions, [&](const Direction& direction) {
    return std::ranges::count(group.parts[leader].limits, direction.counters[leader], &Limit::counter) > 0;
  });
  std::ranges::stable_sort(directions, {},
                           [&](const Direction& direction) { return shaper.rank(direction); });
  std::vector<Side> sides;
  for (const Direction& direction : directions) {
    const int64_t length = planning.at_most_tile(shaper.length(direction));
    sides.push_back(
        {direction, length, shaper.quantum(direction), std::min(length, shaper.least_length(direction))});
  }
  return sides;
}

}  // namespace kpnc::tile
