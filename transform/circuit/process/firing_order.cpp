#include "transform/circuit/process/firing_order.hpp"

namespace kpnc {

isl::map successors(const isl::set& points) {
  return lex_before(rank_of(points)).intersect_domain(points).intersect_range(points).lexmin().coalesce();
}

int least_distance(const isl::map& mapping, const isl::set& firings, int enough) {
  constexpr unsigned long kBudget = 2'000'000;
  int distance = 1;
  within_budget(kBudget, [&] {
    const isl::map next = successors(firings);
    const isl::map earlier = lex_before(mapping.domain_tuple_dim()).reverse();
    for (isl::map later = mapping; distance < enough; ++distance) {
      later = later.apply_range(next).coalesce();
      if (!later.is_subset(earlier)) break;
      if (IslBudget::is_spent()) break;
    }
    return true;
  });
  return distance;
}

}  // namespace kpnc
