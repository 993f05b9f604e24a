#include "transform/array/footprint.hpp"

#include <algorithm>

#include "analysis/math/affine.hpp"

namespace kpnc::array_plan {
namespace {

struct Interval {
  // Keeps only the x with factor * x + constant >= 0.
  void narrow(int64_t factor, int64_t constant) {
    const auto floor_of = [](int64_t a, int64_t b) { return apply_binary(IndexExpr::Kind::FloorDiv, a, b); };
    if (factor > 0) low = std::max(low, -floor_of(constant, factor));
    if (factor < 0) high = std::min(high, floor_of(constant, -factor));
    if (factor == 0 && constant < 0) high = -1;
  }

  int64_t low, high;
};

}  // namespace

Footprint::Footprint(const isl::set& iterations, const std::array<Axis, 2>& axes) {
  const size_t rank = rank_of(iterations);
  std::vector<isl::pw_aff> parts;
  for (const Axis& axis : axes)
    parts.emplace_back(axis.loop ? coordinate(rank, *axis.loop) : constant_on(rank, 0));
  for (const isl::basic_set& piece :
       basic_sets(without_divisions(tuple_of(iterations, parts).as_map().range()))) {
    std::vector<HalfPlane>& polygon = polygons_.emplace_back();
    for (const Constraint& constraint : constraints_of(piece)) {
      const auto factor = [&](int which) {
        return to_int(own(isl_aff_get_coefficient_val(constraint.slack.get(), isl_dim_in, which)));
      };
      const HalfPlane side{factor(0), factor(1), to_int(constraint.slack.constant_val())};
      polygon.push_back(side);
      if (constraint.is_equality) polygon.push_back({-side.first, -side.second, -side.constant});
    }
  }
}

std::vector<bool> Footprint::on(const std::array<Axis, 2>& axes, const Position& tiles) const {
  const int64_t rows = axes[0].size, columns = axes[1].size;
  std::vector<bool> marks(static_cast<size_t>(rows * columns));
  for (const std::vector<HalfPlane>& polygon : polygons_) {
    Interval down{0, rows * tiles[0] - 1};
    bool is_rectangle = true;
    for (const HalfPlane& side : polygon) {
      if (side.second == 0) down.narrow(side.first, side.constant);
      is_rectangle &= side.first == 0 || side.second == 0;
    }
    if (is_rectangle) down.high = std::min(down.high, down.low + rows - 1);
    for (int64_t x = down.low; x <= down.high; ++x) {
      Interval across{0, columns * tiles[1] - 1};
      for (const HalfPlane& side : polygon) across.narrow(side.second, side.first * x + side.constant);
      for (int64_t y = across.low; y <= std::min(across.high, across.low + columns - 1); ++y)
        marks[static_cast<size_t>(x % rows * columns + y % columns)] = true;
    }
  }
  return marks;
}

}  // namespace kpnc::array_plan
