#include "analysis/math/affine.hpp"

#include <algorithm>

namespace kpnc {
namespace {

constexpr int kDeepestCorner = 6;
constexpr int kMostPiecesAndDivisions = 12;
constexpr unsigned kMostFoldedPieces = 3;

isl::map relation_of(const isl::set& domain, const isl::multi_aff& function) {
  return function.as_map().intersect_domain(domain);
}

bool serves(const isl::multi_aff& function, const AffinePiece& piece) {
  return relation_of(piece.domain, piece.function).is_subset(function.as_map());
}

// Takes a convex set without divisions, and drops the slanted constraints that only clip a few points off a
// corner.
isl::set with_corners(const isl::set& convex) {
  const isl::aff zero = convex.space().zero_aff_on_domain();
  isl::set box = convex.space().universe_set();
  std::vector<isl::aff> slanted;
  for (const auto& [slack, is_equality] : constraints_of(basic_sets(convex).at(0))) {
    int coordinates = 0;
    for (unsigned which = 0; which < rank_of(convex); ++which)
      coordinates += isl_aff_involves_dims(slack.get(), isl_dim_in, which, 1);
    if (coordinates > 1 && !is_equality) {
      slanted.push_back(slack);
    } else {
      box = box.intersect(is_equality ? isl::pw_aff(slack).eq_set(zero) : isl::pw_aff(slack).ge_set(zero));
    }
  }
  if (slanted.empty() || box.is_empty()) return convex;
  isl::set kept = box;
  for (const isl::aff& slack : slanted) {
    if (!box.min_val(slack).ge(-kDeepestCorner)) kept = kept.intersect(isl::pw_aff(slack).ge_set(zero));
  }
  return isl_set_is_bounded(kept.get()) == isl_bool_true ? kept : convex;
}

}  // namespace

std::vector<AffinePiece> affine_pieces(const isl::map& mapping) {
  std::vector<AffinePiece> pieces;
  mapping.as_pw_multi_aff().foreach_piece([&](const isl::set& domain, const isl::multi_aff& function) {
    if (domain.is_empty()) return;
    AffinePiece next{domain, function};
    for (auto other = pieces.begin(); other != pieces.end();) {
      const bool is_served = serves(other->function, next);
      if (!is_served && !serves(next.function, *other)) {
        ++other;
        continue;
      }
      next = {next.domain.unite(other->domain).coalesce(), is_served ? other->function : next.function};
      other = pieces.erase(other);
    }
    pieces.push_back(next);
  });
  return pieces;
}

std::vector<isl::map> split_into_pieces(const isl::map& mapping) {
  const isl::map whole = mapping.coalesce();
  if (whole.is_empty()) return {};
  // Around loops of two iterations, coalescing can fold different functions into one convex relation. If it
  // has folded many, every later question about that relation is a hard integer program, so keep the pieces
  // apart.
  const bool hides_functions = mapping.n_basic_map() >= whole.n_basic_map() + kMostFoldedPieces &&
                               isl_map_plain_is_single_valued(whole.get()) != isl_bool_true;
  if (whole.n_basic_map() == 1 && !hides_functions) return {whole};
  std::vector<isl::map> relations;
  for (const AffinePiece& piece : affine_pieces(hides_functions ? mapping : whole))
    relations.push_back(relation_of(piece.domain, piece.function));
  return relations;
}

isl::pw_aff simple_upper_bound(const isl::pw_aff& function) {
  std::vector<isl::pw_aff> candidates;
  isl::pw_multi_aff(function.coalesce()).foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    candidates.emplace_back(piece.at(0));
  });
  if (candidates.empty()) return constant_aff(0);
  std::optional<isl::pw_aff> least;
  for (const isl::pw_aff& candidate : candidates) {
    if (!function.gt_set(candidate).is_empty()) continue;
    if (!least || candidate.gt_set(*least).intersect(function.domain()).is_empty()) least = candidate;
  }
  if (least) return *least;
  isl::pw_aff greatest = candidates[0];
  for (const isl::pw_aff& candidate : candidates) greatest = greatest.max(candidate).coalesce();
  return greatest;
}

isl::pw_aff bound_above(const isl::set& set, size_t which) {
  if (!parameter_names(set).empty()) return highest(without_divisions(set).coalesce(), which);
  const isl::val greatest = greatest_of(set, which);
  return greatest.is_int() ? constant_aff(to_int(greatest))
                           : constant_aff(0).subtract_domain(all_parameters());
}

isl::pw_aff simple_start(const isl::set& set, size_t which) {
  return simple_upper_bound(bound_above(own(isl_set_neg(set.copy())), which)).neg();
}

isl::set without_divisions(const isl::set& set) { return own(isl_set_remove_divs(set.copy())); }

bool is_intricate(const isl::map& mapping) {
  int weight = 0;
  mapping.foreach_basic_map(
      [&](const isl::basic_map& piece) { weight += 1 + isl_basic_map_dim(piece.get(), isl_dim_div); });
  return weight > kMostPiecesAndDivisions;
}

isl::map simple_superset(const isl::map& mapping) {
  if (!is_intricate(mapping)) return mapping;
  const isl::map relaxed = own(isl_map_remove_divs(mapping.copy())).coalesce();
  return is_intricate(relaxed) ? lattice_hull(relaxed.wrap()).unwrap() : relaxed;
}

isl::set lattice_hull(const isl::set& set) {
  if (set.n_basic_set() <= 1) return set.involves_locals() || set.is_empty() ? set : with_corners(set);
  const isl::set hull = simple_hull(set);
  return isl_set_is_bounded(hull.get()) == isl_bool_true ? with_corners(hull).intersect(set.affine_hull())
                                                         : set;
}

size_t dimension_of(const isl::set& set) {
  size_t most = 0;
  for (const isl::basic_set& piece : basic_sets(set)) {
    size_t directions = 0;
    for (size_t count = 1; count <= rank_of(set); ++count) {
      if (!last_by_prefix(first_coordinates(piece, count)).is_single_valued()) ++directions;
    }
    most = std::max(most, directions);
  }
  return most;
}

}  // namespace kpnc
