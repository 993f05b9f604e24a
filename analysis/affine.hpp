// Taking piecewise affine functions apart, and bounding them by simpler ones.
#pragma once

#include <vector>

#include "model/isl.hpp"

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

using Distance = std::vector<int64_t>;

// y - x, if that is the same for all x -> y at all sizes.
std::optional<Distance> uniform_distance(const isl::map& relation);
// x -> x + distance
isl::multi_aff translation(const Distance& distance);

// A simple convex set around this one, with the same strides. Or the set itself, if that hull is not bounded.
isl::set lattice_hull(const isl::set& set);

// The number of directions in which the set extends.
size_t dimension_of(const isl::set& set);

}  // namespace kpnc
