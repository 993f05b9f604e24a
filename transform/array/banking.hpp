// Memory banking: splits the RAM between two stages, so that all processing elements of a grid can reach it
// at once.
#pragma once

#include "transform/array/grid.hpp"

namespace kpnc::array_plan {

// How the values are distributed over the processing elements of one axis.
enum class Spread : uint8_t {
  Shared,  // One bank, since all elements want the same value in the same step.
  Split,   // The axis's loop is a subscript. Each element has a bank with only its own values.
  Apart,   // Each element has a bank of full size. A reader gets a copy of all, and a writer fills its part.
  Collected,  // As Split, but the results travel along the axis to one bank.
};

struct Banking {
  // The address within one frame of a bank. `keys` has the value of each Key. For a key that is an axis, the
  // tile number and the position are used instead.
  IndexExpr address(const Input& input, std::span<const IndexExpr> keys,
                    std::span<const IndexExpr> tile_numbers, std::span<const IndexExpr> positions) const;
  // The axis whose loop is this key, if any.
  std::optional<size_t> axis_of(const Key& key) const;
  // The words of one frame in one bank.
  int64_t depth(const Input& input) const;
  std::array<bool, 2> shared_axes() const;

  std::array<Axis, 2> axes;
  Position tiles{1, 1};
  std::array<Spread, 2> spreads{Spread::Shared, Spread::Shared};
  std::vector<Position> banks = {{0, 0}};
  int64_t hop_cycles = 0;  // Cycles from one element to the next, if the results are collected.
};

// For an operand that the grid reads.
Banking feed_banking(const Input& input, size_t operand, const Grid& grid);

// The options for a result that the grid writes: first a bank for each writer, then collecting along each
// axis that allows it.
std::vector<Banking> drain_bankings(const Input& input, const std::vector<bool>& is_fixed,
                                    const std::vector<Position>& writers, const Grid& grid,
                                    const SpaceTime& mapping);

// By loop of the writer: whether all values that the input reads are written in one iteration of it, as a sum
// is in its last.
std::vector<bool> fixed_loops(const Input& input);

}  // namespace kpnc::array_plan
