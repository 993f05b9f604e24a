// Constant steps between firings, and their forms in isl.
#pragma once

#include <optional>
#include <vector>

#include "model/polyhedra/isl.hpp"

namespace kpnc {

using Distance = std::vector<int64_t>;

bool is_zero(const Distance& distance);

// y - x, if that is the same for all x -> y at all sizes.
std::optional<Distance> uniform_distance(const isl::map& relation);
// x -> x + distance
isl::multi_aff translation(const Distance& distance);
// The set that holds only this point.
isl::set point_at(const Distance& distance);
// x -> factors . x
isl::aff product_with(const Distance& factors);

// The pairs whose two ends have the same value of this coordinate.
isl::map without_step_along(const isl::map& pairs, size_t which);

}  // namespace kpnc
