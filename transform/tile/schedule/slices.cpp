#include "transform/tile/schedule/slices.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/dependences/distance.hpp"
#include "analysis/math/lattice.hpp"
#include "transform/tile/schedule/band.hpp"

namespace kpnc::tile {
namespace {

// The greatest common divisor of the values that `function` takes on `distances`.
int64_t common_divisor(const isl::set& distances, const isl::aff& function) {
  const isl::set values = distances.apply(function.as_map());
  const isl::aff value = coordinate(1, 0);
  int64_t divisor = 0;
  while (divisor != 1) {
    const isl::set others =
        values.intersect((divisor == 0 ? value : value.mod(to_val(divisor))).ne_set(constant_on(1, 0)));
    if (others.is_empty()) break;
    divisor = std::gcd(divisor, to_int(others.sample_point().multi_val().at(0)));
  }
  return divisor;
}

// The weights to try: those of each equality that all distances satisfy, then each free counter alone, then
// each sum of two.
IntegerMatrix candidate_weights(const isl::set& distances, const std::vector<size_t>& free) {
  const size_t rank = rank_of(distances);
  const auto only = [&](const std::vector<size_t>& counters, const IntegerRow& from) {
    IntegerRow weights(rank);
    for (const size_t counter : counters) weights[counter] = from[counter];
    return weights;
  };
  IntegerMatrix candidates;
  const isl::basic_set hull = own(isl_basic_set_remove_divs(distances.affine_hull().release()));
  for (const IntegerRow& row : constraint_rows(hull, ConstraintKind::Equality))
    candidates.push_back(only(free, row));
  const IntegerRow ones(rank, 1);
  for (const size_t counter : free) candidates.push_back(only({counter}, ones));
  for (size_t second = 1; second < free.size(); ++second) {
    for (size_t first = 0; first < second; ++first)
      candidates.push_back(only({free[first], free[second]}, ones));
  }
  std::erase(candidates, IntegerRow(rank));
  return candidates;
}

}  // namespace

std::optional<Slicing> find_slicing(const Group& group) {
  const Part& first = group.parts[0];
  if (!std::ranges::all_of(group.parts, [&](const Part& part) { return part.fixed == first.fixed; }))
    return std::nullopt;
  isl::set distances = tuple_space(first.fixed.size()).universe_set().identity().deltas();
  for (const Dependence& dependence : group.dependences)
    distances = distances.unite(dependence.pairs.deltas().project_out_all_params());

  for (const IntegerRow& weights : candidate_weights(distances, first.free_counters())) {
    const int64_t modulus = common_divisor(distances, product_with(weights));
    if (modulus == 1) continue;
    const size_t parts = group.parts.size();
    const isl::aff function =
        modulus == 0 ? product_with(weights) : product_with(weights).mod(to_val(modulus));
    const Direction direction{std::vector(parts, function), std::vector<std::optional<size_t>>(parts),
                              std::vector<int64_t>(parts), 0, true};
    validate(group, direction);
    return Slicing{weights, modulus, direction};
  }
  return std::nullopt;
}

}  // namespace kpnc::tile
