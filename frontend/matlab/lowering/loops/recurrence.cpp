#include "frontend/matlab/lowering/loops/recurrence.hpp"

namespace kpnc::matlab {
namespace {

constexpr unsigned long kBudget = 500'000;
constexpr int64_t kLongestPeriod = 8;

isl::pw_aff or_else(const isl::pw_aff& partial, const isl::pw_aff& otherwise) {
  return partial.union_add(otherwise.subtract_domain(partial.domain()));
}

}  // namespace

Iterations::Iterations(Space& space, int64_t step)
    : space_(&space), all_(space.known()), rank_(rank_of(all_)), step_(std::abs(step)) {}

isl::map Iterations::earlier() const {
  isl::map pairs = lex_before(rank_).reverse().intersect_domain(all_).intersect_range(all_);
  for (int outer = 0; outer + 1 < static_cast<int>(rank_); ++outer) {
    pairs = own(isl_map_equate(pairs.release(), isl_dim_in, outer, isl_dim_out, outer));
  }
  return pairs;
}

isl::multi_aff Iterations::shift(int64_t by) const {
  return tuple_space(rank_).identity_multi_aff_on_domain().set_at(
      static_cast<int>(rank_) - 1, coordinate(rank_, rank_ - 1).add_constant(to_val(by)));
}

bool Iterations::carries_over(const Index& at_start, const Index& at_end) const {
  if (!at_start.is_static() || !at_end.is_static()) return false;
  const isl::multi_aff next = shift(step_);
  const isl::set agreeing = at_start.as_function(rank_).pullback(next).eq_set(at_end.as_function(rank_));
  return all_.intersect(all_.preimage(next)).is_subset(agreeing);
}

// How many earlier iterations lie in the set, if its iterations are evenly spaced.
std::optional<isl::pw_aff> Iterations::count_earlier(const isl::set& some) const {
  const int last = static_cast<int>(rank_) - 1;
  // If all iterations count, one formula serves the first iteration too. In a nest, pieces would multiply.
  if (all_.is_subset(some)) {
    const isl::pw_aff first = extend(last_by_prefix(all_).lexmin_pw_multi_aff().at(0), rank_);
    return isl::pw_aff(coordinate(rank_, rank_ - 1)).sub(first).scale_down(to_val(step_)).floor();
  }
  const isl::map counted = earlier().intersect_range(some);
  if (counted.is_empty()) return constant_on(rank_, 0);
  const isl::val spacing = some.stride(last).max(to_val(step_));
  if (!counted.intersect_domain(some).domain().is_subset(some.preimage(shift(-to_int(spacing)))))
    return std::nullopt;
  const isl::pw_aff span = counted.lexmax_pw_multi_aff().at(last).sub(counted.lexmin_pw_multi_aff().at(last));
  return span.scale_down(spacing).floor().add_constant(1);
}

std::optional<isl::pw_aff> Iterations::sum_of(const isl::pw_aff& change) const {
  const auto sum_over = [&](const isl::set& piece, int64_t period) {
    std::optional<isl::pw_aff> sum = constant_on(rank_, 0);
    for (int64_t rest = 0; sum && rest < period; ++rest) {
      const auto count = count_earlier(
          piece.intersect(coordinate(rank_, rank_ - 1).mod(period).eq_set(constant_on(rank_, rest))));
      sum = count ? std::optional(sum->union_add(*count).coalesce()) : std::nullopt;
    }
    return sum;
  };
  std::optional<isl::pw_aff> total = constant_on(rank_, 0);
  change.foreach_piece([&](const isl::set& piece, const isl::multi_aff& value) {
    const std::optional<int64_t> amount = constant_of(isl::pw_aff(value.at(0)).intersect_domain(piece));
    if (!total || amount == 0) return;
    // A pattern such as "two in every three" is evenly spaced within each residue.
    std::optional<isl::pw_aff> count;
    for (int64_t period = 1; amount && !count && period <= kLongestPeriod; ++period)
      count = sum_over(piece, period);
    total = count ? std::optional(total->union_add(count->scale(to_val(*amount))).coalesce()) : std::nullopt;
  });
  return total;
}

std::optional<Index> Iterations::guess(Guess how, const Index& before, const Index& at_start,
                                       const Index& at_end) const {
  if (!before.is_static() || !at_start.is_static() || !at_end.is_static()) return std::nullopt;
  const isl::pw_aff first = before.as_function(rank_);
  const isl::pw_aff start = at_start.as_function(rank_);
  const isl::pw_aff end = at_end.as_function(rank_).intersect_domain(all_);
  const auto compute = [&]() -> std::optional<isl::pw_aff> {
    if (how == Guess::Largest) {
      return own(isl_pw_aff_union_max(
          earlier().apply_range(end.as_map()).lexmax_pw_multi_aff().at(0).release(), first.copy()));
    }
    if (how == Guess::Latest)
      return or_else(end.pullback(earlier().intersect_range(end.ne_set(start)).lexmax_pw_multi_aff()), first);
    const std::optional<isl::pw_aff> sum = sum_of(end.sub(start).coalesce());
    return sum ? std::optional(sum->add(first)) : std::nullopt;
  };
  const auto found = within_budget(kBudget, compute);
  if (!found) return std::nullopt;
  return Index(found->intersect_domain(all_).coalesce().gist(all_), *space_);
}

Index Iterations::after(const Index& before, const Index& at_end) const {
  const isl::pw_multi_aff outer = tuple_space(rank_ - 1).identity_multi_aff_on_domain();
  const isl::pw_multi_aff last = outer.flat_range_product(last_by_prefix(all_).lexmax_pw_multi_aff());
  return Index(or_else(at_end.as_function(rank_).pullback(last), before.as_function(rank_ - 1)), *space_)
      .simplified();
}

}  // namespace kpnc::matlab
