// Taking piecewise affine functions apart, and bounding them by simpler ones.
#pragma once

#include <vector>

#include "analysis/dependences/distance.hpp"

namespace kpnc {

struct AffinePiece {
  isl::set domain;
  isl::multi_aff function;  // It may hold integer divisions.
};

// A single-valued relation as few pieces: where one piece's function also serves another, they are one.
std::vector<AffinePiece> affine_pieces(const isl::map& mapping);
// The same pieces as relations, without the work of finding the function where there is only one.
std::vector<isl::map> split_into_pieces(const isl::map& mapping);

// A function of the parameters that is defined everywhere and nowhere less than `function`, and that has
// one piece if one of the function's own pieces will do.
isl::pw_aff simple_upper_bound(const isl::pw_aff& function);

// At least the greatest value of the coordinate, wherever the set is not empty. It is exact at fixed sizes;
// at symbolic ones it ignores strides and divisions, over which isl's parametric solver may take very long.
isl::pw_aff bound_above(const isl::set& set, size_t which);
// At most the least value likewise, and in one piece if one will do.
isl::pw_aff simple_start(const isl::set& set, size_t which);

// A superset, which has no strides and is far cheaper to work with.
isl::set without_divisions(const isl::set& set);

// Whether it has so many pieces and divisions that isl may take seconds over it.
bool is_intricate(const isl::map& mapping);
// The mapping itself; or, if it is intricate, a simple relation that holds it.
isl::map simple_superset(const isl::map& mapping);

// A simple convex set around this one, with the same strides. Or the set itself, if that hull is not bounded.
isl::set lattice_hull(const isl::set& set);

// The number of directions in which the set extends.
size_t dimension_of(const isl::set& set);

}  // namespace kpnc
