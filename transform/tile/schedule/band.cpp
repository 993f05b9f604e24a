#include "transform/tile/schedule/band.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "analysis/dependences/distance.hpp"
#include "analysis/math/lattice.hpp"

namespace kpnc::tile {
namespace {

constexpr size_t kMostDirections = 4;
// At fixed sizes every distance is bounded, but a shift across a whole array would leave no tile any reuse.
constexpr int64_t kLongestShift = 16;
constexpr int64_t kSkews[] = {0, 1, 2, 3, 4, 6, 8};
constexpr size_t kMostChoices = 2000;  // Tried for one direction.

using Choice = std::optional<size_t>;  // A counter, or none for a constant.

enum class Wanted : uint8_t { CommonParallel, Parallel, Forward };

class DirectionSearch {
 public:
  explicit DirectionSearch(const Group& group) : group_(group) {
    std::map<std::pair<size_t, size_t>, isl::map> joined;
    for (const Dependence& dependence : group.dependences) {
      const auto [at, is_new] =
          joined.emplace(std::pair(dependence.source, dependence.target), dependence.pairs);
      if (!is_new) at->second = at->second.unite(dependence.pairs);
    }
    for (const auto& [ends, pairs] : joined) edges_.push_back({ends.first, ends.second, flat_pairs(pairs)});
    for (const Part& part : group.parts) unused_.push_back(part.free_counters());
  }

  // Adds a direction of the wanted kind to the band. Returns false if there is none.
  bool extend(Band& band, Wanted wanted, int64_t skew) {
    order_.resize(group_.parts.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, std::greater(), [&](size_t part) { return unused_[part].size(); });
    if (band.size() == kMostDirections || unused_[order_[0]].empty()) return false;
    wanted_ = wanted;
    choices_left_ = kMostChoices;
    direction_ = {.counters = std::vector<Choice>(order_.size()),
                  .skew = skew,
                  .is_parallel = wanted != Wanted::Forward};
    is_chosen_.assign(order_.size(), false);
    if (!choose(0)) return false;
    for (size_t part = 0; part < order_.size(); ++part) {
      direction_.functions.push_back(function_of(part).add_constant(to_val(direction_.shifts[part])));
      std::erase(unused_[part], direction_.counters[part]);
    }
    if (!direction_.is_parallel && !base_) base_ = direction_;
    validate(group_, direction_);
    band.push_back(direction_);
    return true;
  }

 private:
  struct Edge {
    size_t source;
    size_t target;
    isl::set pairs;
  };

  // The counters that a part may use for the next direction. A part with fewer loops than the deepest may
  // also reuse a counter, or stay at a constant.
  std::vector<Choice> choices_for(size_t part) const {
    std::vector<Choice> choices(unused_[part].begin(), unused_[part].end());
    if (wanted_ == Wanted::CommonParallel || unused_[part].size() == unused_[order_[0]].size())
      return choices;
    for (size_t counter = group_.parts[part].fixed.size(); counter-- > 0;) {
      if (std::ranges::count(unused_[part], counter) == 0) choices.emplace_back(counter);
    }
    choices.emplace_back();
    return choices;
  }

  bool choose(size_t step) {
    if (step == order_.size()) return true;
    const size_t part = order_[step];
    for (const Choice& choice : choices_for(part)) {
      if (choices_left_ == 0) break;
      --choices_left_;
      direction_.counters[part] = choice;
      is_chosen_[part] = true;
      if (find_shifts(part) && choose(step + 1)) return true;
    }
    is_chosen_[part] = false;
    return false;
  }

  isl::aff function_of(size_t part) const {
    const size_t rank = group_.parts[part].fixed.size();
    const isl::aff counter =
        direction_.counters[part] ? coordinate(rank, *direction_.counters[part]) : constant_on(rank, 0);
    return direction_.skew == 0 ? counter
                                : counter.add(base_->functions[part].scale(to_val(direction_.skew)));
  }

  // The least of sign * distance along the direction, over one edge. Nothing if it is below -kLongestShift.
  std::optional<int64_t> least_distance(size_t number, int sign) {
    const Edge& edge = edges_[number];
    const auto [at, is_new] = least_.try_emplace(
        {number, direction_.counters[edge.source], direction_.counters[edge.target], direction_.skew, sign});
    if (is_new) {
      const isl::aff distance = distance_along(function_of(edge.source), function_of(edge.target));
      const isl::val least = edge.pairs.min_val(distance.scale(sign));
      if (least.is_int() && least.ge(-kLongestShift)) at->second = to_int(least);
    }
    return at->second;
  }

  // Finds the smallest shifts that make every distance among the chosen parts >= 0, or 0 for a parallel
  // direction. This is a longest-path problem. Returns false if it has no solution.
  bool find_shifts(size_t newest) {
    std::vector<std::tuple<size_t, size_t, int64_t>> lags;
    for (const bool is_own : {true, false}) {
      for (size_t number = 0; number < edges_.size(); ++number) {
        const auto& [source, target, pairs] = edges_[number];
        if (!is_chosen_[source] || !is_chosen_[target] || is_own != (source == newest && target == newest))
          continue;
        for (int sign = 1; sign >= (direction_.is_parallel ? -1 : 1); sign -= 2) {
          const std::optional<int64_t> least = least_distance(number, sign);
          if (!least || (is_own && *least < 0)) return false;
          lags.emplace_back(sign > 0 ? source : target, sign > 0 ? target : source, -*least);
        }
      }
    }
    direction_.shifts.assign(order_.size(), 0);
    for (size_t round = 0; round <= order_.size(); ++round) {
      bool has_moved = false;
      for (const auto& [from, to, lag] : lags) {
        has_moved = has_moved || direction_.shifts[to] < direction_.shifts[from] + lag;
        direction_.shifts[to] = std::max(direction_.shifts[to], direction_.shifts[from] + lag);
      }
      if (!has_moved) return true;
    }
    return false;
  }

  const Group& group_;
  std::vector<Edge> edges_;
  std::vector<std::vector<size_t>> unused_;  // For each part: the free counters that no direction uses yet.
  std::optional<Direction> base_;
  std::map<std::tuple<size_t, Choice, Choice, int64_t, int>, std::optional<int64_t>> least_;

  Wanted wanted_ = Wanted::Parallel;
  Direction direction_;
  std::vector<size_t> order_;  // The deepest parts first.
  std::vector<bool> is_chosen_;
  size_t choices_left_ = 0;
};

bool carries(const std::vector<Dependence>& dependences, size_t counter) {
  return std::ranges::any_of(dependences, [&](const Dependence& dependence) {
    const isl::aff value = coordinate(dependence.pairs.domain_tuple_dim(), counter);
    const isl::pw_aff distance = distance_along(value, value);
    return constant_of(distance.intersect_domain(flat_pairs(dependence.pairs))) != 0;
  });
}

// A function such as i - k: zero on all of `firings`, with weight 1 for `counter` and no other free counter.
std::optional<isl::pw_aff> pivot_of(const Part& part, const isl::set& firings, size_t counter) {
  const isl::set hull = own(isl_basic_set_remove_divs(firings.affine_hull().release()));
  const std::vector<std::string> parameters = parameter_names(hull);
  const size_t rank = part.fixed.size();
  for (const isl::basic_set& piece : basic_sets(hull)) {
    for (const IntegerRow& row : constraint_rows(piece, ConstraintKind::Equality)) {
      const int64_t sign = row[parameters.size() + counter];
      const auto is_involved = [&](size_t free) { return row[parameters.size() + free] != 0; };
      if (std::abs(sign) != 1 || std::ranges::count_if(part.free_counters(), is_involved) != 1) continue;
      isl::pw_aff pivot = constant_on(rank, row.back());
      for (size_t at = 0; at + 1 < row.size(); ++at) {
        const isl::pw_aff term = at < parameters.size() ? extend(parameter_aff(parameters[at]), rank)
                                                        : coordinate(rank, at - parameters.size());
        pivot = pivot.add(term.scale(to_val(row[at])));
      }
      return pivot.scale(to_val(sign));
    }
  }
  return std::nullopt;
}

Group split_by_sign(const Group& group, const isl::pw_aff& pivot) {
  const isl::pw_aff zero = constant_on(group.parts[0].fixed.size(), 0);
  const std::vector<isl::set> sides = {pivot.lt_set(zero), pivot.eq_set(zero), pivot.gt_set(zero)};
  Group split{.local_arrays = group.local_arrays, .is_shared = group.is_shared};
  std::vector<isl::set> kept;
  for (const isl::set& side : sides) {
    Part part = group.parts[0];
    part.domain = part.domain.intersect(side).coalesce();
    if (part.domain.is_empty()) continue;
    split.parts.push_back(part);
    kept.push_back(side);
  }
  for (const Dependence& dependence : group.dependences) {
    for (size_t source = 0; source < kept.size(); ++source) {
      for (size_t target = 0; target < kept.size(); ++target) {
        Dependence piece = dependence;
        piece.source = source;
        piece.target = target;
        piece.pairs = dependence.pairs.intersect_domain(kept[source]).intersect_range(kept[target]);
        if (!piece.pairs.is_empty()) split.dependences.push_back(piece);
      }
    }
  }
  return split;
}

}  // namespace

Band find_band(const Group& group) {
  DirectionSearch search(group);
  Band band;
  while (search.extend(band, Wanted::Parallel, 0)) continue;
  if (!search.extend(band, Wanted::Forward, 0)) return band;
  while (
      std::ranges::any_of(kSkews, [&](int64_t skew) { return search.extend(band, Wanted::Forward, skew); }))
    continue;
  return band;
}

Band find_common_parallel_directions(const Group& group) {
  DirectionSearch search(group);
  Band band;
  while (search.extend(band, Wanted::CommonParallel, 0)) continue;
  return band;
}

void validate(const Group& group, const Direction& direction) {
  for (const Dependence& dependence : group.dependences) {
    const isl::map values = dependence.pairs.apply_domain(direction.functions[dependence.source].as_map())
                                .apply_range(direction.functions[dependence.target].as_map());
    const isl::map allowed =
        direction.is_parallel ? tuple_space(1).universe_set().identity() : lex_before_or_same(1);
    ensure(values.is_subset(allowed), "a direction of a band respects every dependence");
  }
}

std::optional<Group> split_at_pivot(const Group& group) {
  if (group.parts.size() != 1) return std::nullopt;
  const Part& part = group.parts[0];
  for (const size_t counter : part.free_counters()) {
    const auto carried = std::ranges::find_if(
        group.dependences, [&](const Dependence& dependence) { return carries({dependence}, counter); });
    if (carried == group.dependences.end()) continue;
    const isl::map crossing = carried->pairs.subtract(without_step_along(carried->pairs, counter));
    for (const isl::set& end : {crossing.domain(), crossing.range()}) {
      const std::optional<isl::pw_aff> pivot = pivot_of(part, end, counter);
      if (!pivot) continue;
      const Group split = split_by_sign(group, *pivot);
      bool helps = split.parts.size() > 1 &&
                   ordered_components(split.parts.size(), split.dependences).size() == split.parts.size();
      for (size_t at = 0; at < split.parts.size(); ++at)
        helps = helps && !carries(own_dependences(split.dependences, at), counter);
      if (helps) return split;
    }
  }
  return std::nullopt;
}

}  // namespace kpnc::tile
