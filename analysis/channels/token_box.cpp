#include "analysis/channels/token_box.hpp"

#include "analysis/math/affine.hpp"

namespace kpnc {
namespace {

constexpr int kMostFoldedRows = 8;
// At symbolic sizes, a band wider than this is assumed to be bounded only by the allowed range of the sizes.
constexpr int kWidestSymbolicBand = 32;

// Adds the product of the factors.
void add_product(TokenCount& count, const std::vector<isl::pw_aff>& factors) {
  IndexExpr number = 1;
  std::vector<isl::pw_aff> symbolic;
  for (const isl::pw_aff& factor : factors) {
    if (const std::optional<int64_t> value = constant_of(factor)) {
      number = number * *value;
    } else {
      symbolic.push_back(factor);
    }
  }
  if (symbolic.size() <= 1) {
    count.affine = count.affine.add((symbolic.empty() ? constant_aff(1) : symbolic[0]).scale(number.value));
    return;
  }
  for (const isl::pw_aff& factor : symbolic) number = number * index_value(factor, all_parameters());
  count.products = count.products + number;
}

// Flattens the first two coordinates of the differences into d0 * extent + d1. That is affine only if the
// extent is a constant, or if d0 takes few enough values to list. Otherwise returns nothing.
std::optional<isl::set> fold_first_two(const isl::set& differences, const isl::pw_aff& extent) {
  const size_t rank = rank_of(differences);
  const auto folded = [&](const isl::set& part, const isl::pw_aff& whole_rows) {
    std::vector<isl::pw_aff> coordinates = {extend(whole_rows, rank).add(coordinate(rank, 1))};
    for (size_t at = 2; at < rank; ++at) coordinates.emplace_back(coordinate(rank, at));
    return part.apply(tuple_of(part.space().universe_set(), coordinates).as_map());
  };
  if (const std::optional<int64_t> width = constant_of(extent))
    return folded(differences, coordinate(rank, 0).scale(*width));
  const isl::val most = greatest_of(differences, 0);
  if (!most.is_int() || most.gt(kMostFoldedRows)) return std::nullopt;
  isl::set all = isl::set::empty(tuple_space(rank - 1));
  for (int64_t rows = 0; rows <= to_int(most); ++rows) {
    all = all.unite(folded(differences.intersect(coordinate(rank, 0).eq_set(constant_on(rank, rows))),
                           extent.scale(rows)));
  }
  return all.coalesce();
}

}  // namespace

IndexExpr TokenCount::in(const isl::set& context) const {
  const IndexExpr sum = products + index_value(affine, all_parameters());
  const bool is_positive = products == 0 && affine.le_set(constant_aff(0)).intersect(context).is_empty();
  return is_positive ? sum : max(sum, 1);
}

TokenBox box_around(const isl::set& tokens) {
  const size_t rank = rank_of(tokens);
  std::vector<isl::pw_aff> cell;
  std::vector<isl::pw_aff> extents;
  for (size_t at = 0; at < rank; ++at) {
    const isl::set rows = first_coordinates(tokens, at + 1).coalesce();
    const isl::map row_of = last_by_prefix(rows);
    if (row_of.is_single_valued()) continue;
    isl::pw_aff start = simple_start(rows, at);
    isl::pw_aff width = simple_upper_bound(bound_above(rows, at).sub(start));
    const isl::val narrow = greatest_of(row_of.reverse().apply_range(row_of).deltas(), 0);
    // Addresses that follow the band's edge are costly, so use them only if the band is narrow at all sizes.
    const bool is_band = narrow.is_int() && (constant_of(width) || narrow.le(kWidestSymbolicBand));
    if (is_band && narrow.lt(greatest_of(width))) {
      start = row_of.lexmin_pw_multi_aff().at(0);
      width = constant_aff(to_int(narrow));
    }
    const isl::val stride = rows.stride(static_cast<int>(at));
    cell.push_back(isl::pw_aff(coordinate(rank, at)).sub(extend(start, rank)).scale_down(stride).floor());
    extents.push_back(width.scale_down(stride).floor().add_constant(1));
  }
  return {tuple_of(tuple_space(rank).universe_set(), cell), extents};
}

TokenCount cell_count(const TokenBox& box) {
  TokenCount count{constant_aff(0)};
  add_product(count, box.extents);
  return count;
}

TokenCount longest_span(const TokenBox& box, const isl::map& together) {
  if (box.extents.empty()) return {constant_aff(1)};
  const isl::map cell_of = box.cell.as_map();
  isl::set differences = together.apply_domain(cell_of).apply_range(cell_of).deltas().coalesce();
  std::vector<isl::pw_aff> inner(box.extents.begin() + 1, box.extents.end());
  while (!inner.empty()) {
    const std::optional<isl::set> folded = fold_first_two(differences, inner.front());
    if (!folded) break;
    differences = *folded;
    inner.erase(inner.begin());
  }
  // Maximises the difference lexicographically, one coordinate at a time. A smaller value in one coordinate
  // loses a whole step of that coordinate, which the later ones cannot make up.
  const size_t rank = rank_of(differences);
  TokenCount span{constant_aff(0)};
  for (size_t at = 0; at < rank; ++at) {
    const isl::pw_aff exact = bound_above(differences, at);
    if (exact.ge_set(constant_aff(0)).is_empty()) return span;
    const isl::pw_aff steps =
        simple_upper_bound(exact.max(constant_aff(0))
                               .union_add(constant_aff(0).intersect_params(
                                   together.domain().params().subtract(exact.domain()))));
    std::vector<isl::pw_aff> factors = {steps};
    factors.insert(factors.end(), inner.begin() + static_cast<ptrdiff_t>(at), inner.end());
    add_product(span, factors);
    differences = differences.intersect(isl::pw_aff(coordinate(rank, at)).eq_set(extend(steps, rank)));
  }
  return span.plus(1);
}

}  // namespace kpnc
