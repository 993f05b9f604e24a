// Taking piecewise affine functions apart, and bounding them by simpler ones.
#pragma once

#include <vector>

#include "analysis/dependences/distance.hpp"

namespace kpnc {

struct AffinePiece {
  isl::set domain;
  isl::multi_aff function;  // It may hold integer divisions.
};

// The affine pieces of a single-valued relation. Two pieces become one if the function of either is right for
// both.
std::vector<AffinePiece> affine_pieces(const isl::map& mapping);
// The same pieces as relations, without the work of finding the function where there is only one.
std::vector<isl::map> split_into_pieces(const isl::map& mapping);

// An upper bound on a function of the parameters, defined everywhere. It is a single affine piece if one of
// the function's own pieces is such a bound.
isl::pw_aff simple_upper_bound(const isl::pw_aff& function);

// An upper bound on the coordinate, wherever the set is not empty. It is exact at fixed sizes. At symbolic
// sizes it ignores strides and divisions, which can make isl's parametric solver very slow.
isl::pw_aff bound_above(const isl::set& set, size_t which);
// A lower bound in the same way, and a single affine piece if possible.
isl::pw_aff simple_start(const isl::set& set, size_t which);

// A superset without strides, which is far cheaper to work with.
isl::set without_divisions(const isl::set& set);

// Whether the mapping has so many pieces and divisions that one isl call on it may take seconds.
bool is_intricate(const isl::map& mapping);
// The mapping itself or, if it is intricate, a simple superset.
isl::map simple_superset(const isl::map& mapping);

// A simple convex superset with the same strides. The set itself if that superset would be unbounded.
isl::set lattice_hull(const isl::set& set);

// The number of directions in which the set extends: 2 for an image, and 1 for its border.
size_t dimension_of(const isl::set& set);

}  // namespace kpnc
