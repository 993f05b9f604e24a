// Bounds and conditions read off a set's constraints. With the many variables of a tile plan, this is far
// quicker than asking isl for exact ones, and gives shorter code.
#pragma once

#include <vector>

#include "model/tile/tile_plan.hpp"

namespace kpnc::tile {

// weights . coordinates + parameter_weights . parameters + constant >= 0
struct Inequality {
  std::vector<int64_t> weights;
  std::vector<std::pair<std::string, int64_t>> parameter_weights;
  int64_t constant = 0;

  // The inequality as a condition, at the given values of the coordinates.
  IndexExpr holds(const std::vector<IndexExpr>& point = {}) const;
};

// Convex pieces whose union contains `set`. It equals the set unless that has strides or existential
// variables.
std::vector<std::vector<Inequality>> relaxed_pieces(const isl::set& set);

bool is_convex_without_strides(const isl::set& set);

// Whether some inequality involves both coordinates, as j <= i does.
bool couples(const isl::set& set, size_t a, size_t b);

// The bounds on one coordinate, from the inequalities that involve no other.
Span span_from(const std::vector<Inequality>& inequalities, size_t coordinate);

// A span that contains every value of the sets, which have one coordinate.
Span span_around(const std::vector<isl::set>& sets);

IndexExpr all_of(const std::vector<IndexExpr>& conditions);
IndexExpr extent_of(const Span& span);

}  // namespace kpnc::tile
