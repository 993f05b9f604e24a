#include "analysis/dependences/distance.hpp"

#include <algorithm>

namespace kpnc {

bool is_zero(const Distance& distance) {
  return std::all_of(distance.begin(), distance.end(), [](int64_t step) { return step == 0; });
}

std::optional<Distance> uniform_distance(const isl::map& relation) {
  const isl::set differences = relation.deltas().project_out_all_params();
  if (differences.is_empty() || !differences.is_singleton()) return std::nullopt;
  return first_sample(differences).point;
}

isl::multi_aff translation(const Distance& distance) {
  isl::multi_aff moved = tuple_space(distance.size()).identity_multi_aff_on_domain();
  for (size_t at = 0; at < distance.size(); ++at) {
    moved = moved.set_at(static_cast<int>(at), coordinate(distance.size(), at).add_constant(distance[at]));
  }
  return moved;
}

isl::set point_at(const Distance& distance) {
  isl::set point = tuple_space(distance.size()).universe_set();
  for (size_t at = 0; at < distance.size(); ++at)
    point =
        point.intersect(coordinate(distance.size(), at).eq_set(constant_on(distance.size(), distance[at])));
  return point;
}

isl::aff product_with(const Distance& factors) {
  isl::aff sum = constant_on(factors.size(), 0);
  for (size_t at = 0; at < factors.size(); ++at)
    sum = sum.add(coordinate(factors.size(), at).scale(factors[at]));
  return sum;
}

isl::map without_step_along(const isl::map& pairs, size_t which) {
  const auto at = static_cast<int>(which);
  return own(isl_map_equate(pairs.copy(), isl_dim_in, at, isl_dim_out, at));
}

}  // namespace kpnc
