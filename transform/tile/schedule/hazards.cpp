#include "transform/tile/schedule/hazards.hpp"

#include <algorithm>
#include <numeric>

#include "transform/tile/schedule/bounds.hpp"

#include "analysis/math/affine.hpp"

namespace kpnc::tile {
namespace {

// The side of the trial boxes for that question. It affects only speed, never results.
constexpr int64_t kTrialSide = 8;

isl::multi_aff place_in_band(const Band& band, size_t part) {
  isl::multi_aff place = band[0].functions[part];
  for (size_t at = 1; at < band.size(); ++at) place = place.flat_range_product(band[at].functions[part]);
  return place;
}

// { point -> corner : every coordinate of the point lies from `least` to `most` beyond the corner }
isl::map corners_at(size_t rank, int64_t least, int64_t most) {
  isl::set steps = tuple_space(rank).universe_set();
  for (size_t at = 0; at < rank; ++at) {
    steps = steps.intersect(coordinate(rank, at).ge_set(constant_on(rank, -most)))
                .intersect(coordinate(rank, at).le_set(constant_on(rank, -least)));
  }
  return steps.translation();
}

size_t deeper_end(const Group& group, const Dependence& dependence) {
  return group.parts[dependence.source].depth() > group.parts[dependence.target].depth() ? dependence.source
                                                                                         : dependence.target;
}

bool is_ubiquitous(const Group& group, const Band& band, const Dependence& dependence) {
  const size_t deeper = deeper_end(group, dependence);
  const isl::set places =
      without_divisions(group.parts[deeper].domain.apply(place_in_band(band, deeper).as_map()));
  const isl::set filled = places.intersect(places.apply(corners_at(band.size(), kTrialSide, kTrialSide)));
  const isl::map corners = corners_at(band.size(), 0, kTrialSide);
  const isl::map of_source = place_in_band(band, dependence.source).as_map().apply_range(corners);
  const isl::map of_target = place_in_band(band, dependence.target).as_map().apply_range(corners);
  const isl::map pairs = dependence.pairs.intersect_domain(group.parts[dependence.source].domain);
  const isl::set holding = without_divisions(pairs.apply_range(of_target).intersect(of_source).range());
  return filled.intersect_params(pairs.wrap().params()).is_subset(holding);
}

// The cuts whose variables the condition uses, or all cuts if it uses none.
std::vector<size_t> cuts_in(const isl::set& condition, const std::vector<Cut>& cuts) {
  const std::vector<std::string> names = parameter_names(own(isl_set_drop_unused_params(condition.copy())));
  std::vector<size_t> all(cuts.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<size_t> named = all;
  std::erase_if(named, [&](size_t at) {
    return std::ranges::count(names, cuts[at].low) + std::ranges::count(names, cuts[at].high) == 0;
  });
  return named.empty() ? all : named;
}

}  // namespace

std::vector<Dependence> ubiquitous_dependences(const Group& group, const Band& band) {
  if (band.size() < 2) return group.dependences;
  const size_t deepest = group.depth();
  std::vector<Dependence> kept = group.dependences;
  std::erase_if(kept, [&](const Dependence& dependence) {
    if (group.parts[deeper_end(group, dependence)].depth() < deepest)
      return dependence.source != dependence.target;
    return !is_ubiquitous(group, band, dependence);
  });
  return kept;
}

std::vector<Hazard> hazards_of(const Group& boxed, const std::vector<Cut>& cuts,
                               const std::vector<Dependence>& wrong, const isl::set& context) {
  const Part& deepest = *std::ranges::max_element(boxed.parts, {}, &Part::depth);
  std::vector<Hazard> hazards;
  std::vector<isl::set> covered;
  for (const Dependence& dependence : wrong) {
    const isl::map inside = dependence.pairs.intersect_domain(boxed.parts[dependence.source].firings())
                                .intersect_range(boxed.parts[dependence.target].firings());
    const Part& deeper = boxed.parts[deeper_end(boxed, dependence)];
    const isl::set is_busy =
        without_divisions((deeper.depth() == deepest.depth() ? deeper : deepest).firings().params());
    for (const isl::set boxes : basic_sets(without_divisions(inside.wrap().params()))) {
      if (std::ranges::any_of(covered, [&](const isl::set& other) { return boxes.is_subset(other); }))
        continue;
      covered.push_back(boxes);
      for (const std::vector<Inequality>& piece : relaxed_pieces(boxes.gist(simple_hull(context)))) {
        std::vector<IndexExpr> conditions;
        for (const Inequality& inequality : piece) conditions.push_back(inequality.holds());
        hazards.push_back({all_of(conditions), cuts_in(boxes.gist(is_busy), cuts)});
      }
    }
  }
  return hazards;
}

}  // namespace kpnc::tile
