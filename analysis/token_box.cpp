#include "analysis/token_box.hpp"

#include <algorithm>

#include "analysis/affine.hpp"

namespace kpnc {
namespace {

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

// The greatest difference of cell numbers, when that number is an affine function of the cell.
TokenCount linear_span(const TokenBox& box, const isl::set& differences) {
  const size_t rank = box.extents.size();
  isl::aff distance = constant_on(rank, 0);
  for (size_t at = 0; at < rank; ++at) {
    distance = distance.scale(at == 0 ? 1 : *constant_of(box.extents[at])).add(coordinate(rank, at));
  }
  return TokenCount{simple_upper_bound(highest(differences.apply(distance.as_map()), 0))}.plus(1);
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
    isl::pw_aff start = simple_upper_bound(lowest(rows, at).neg()).neg();
    isl::pw_aff width = simple_upper_bound(highest(rows, at).sub(start));
    const isl::pw_aff widest_row = highest(row_of.reverse().apply_range(row_of).deltas(), 0);
    // A band is as narrow at all sizes, and only then worth addresses that follow its edge.
    if (const isl::val narrow = widest_row.max_val(); narrow.is_int() && narrow.lt(width.max_val())) {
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
  if (std::all_of(box.extents.begin() + 1, box.extents.end(),
                  [](const isl::pw_aff& extent) { return constant_of(extent); })) {
    return linear_span(box, differences);
  }
  // Take the greatest difference one coordinate at a time. Whatever follows a smaller one amounts to less
  // than one step of that coordinate, so it is enough that the rest of the sum is never taken below -1.
  const size_t rank = box.extents.size();
  TokenCount span{constant_aff(0)};
  for (size_t at = 0; at < rank; ++at) {
    const isl::pw_aff exact = highest(differences, at);
    if (exact.ge_set(constant_aff(0)).is_empty()) return span;
    const isl::pw_aff steps =
        simple_upper_bound(exact.max(constant_aff(0))
                               .union_add(constant_aff(0).intersect_params(
                                   together.domain().params().subtract(exact.domain()))));
    std::vector<isl::pw_aff> factors = {steps};
    factors.insert(factors.end(), box.extents.begin() + static_cast<ptrdiff_t>(at) + 1, box.extents.end());
    add_product(span, factors);
    differences = differences.intersect(isl::pw_aff(coordinate(rank, at)).eq_set(extend(steps, rank)));
  }
  return span.plus(1);
}

}  // namespace kpnc
