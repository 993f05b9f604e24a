#include "transform/tile/fusion.hpp"

#include <algorithm>

#include "transform/tile/order.hpp"

namespace kpnc::tile {
namespace {

constexpr size_t kMostFused = 24;

// Whether strips of fewer rows than its own would take reuse from a group that computes more than it loads.
bool loses_by(const Planning& planning, const Group& group, size_t common_rows) {
  return group.depth() > 2 && wide_rows(planning, group, find_common_parallel_rows(group)) > common_rows;
}

// The rows for running both in the same strips, or none if that is impossible or gains nothing.
Band fusion_of(const Planning& planning, const Group& group, const Members& first, const Members& second,
               const Members& both) {
  const auto is_in = [](const Members& members, size_t part) {
    return std::ranges::binary_search(members, part);
  };
  bool are_linked = common_loops(planning.statement(group.parts[first.back()]),
                                 planning.statement(group.parts[second.front()])) > 0;
  bool share_temporary = false;
  for (const Dependence& dependence : group.dependences) {
    if (!is_in(first, dependence.source) || !is_in(second, dependence.target)) continue;
    are_linked = true;
    share_temporary = share_temporary || (dependence.array && group.local_arrays.contains(*dependence.array));
  }
  if (!are_linked || both.size() > kMostFused) return {};
  const Group fused = subgroup(planning.program, group, both);
  Band rows = find_common_parallel_rows(fused);
  const size_t wide = wide_rows(planning, fused, rows);
  if (wide == 0) return {};
  if (share_temporary && wide > 1) return rows;
  const bool loses = loses_by(planning, subgroup(planning.program, group, first), wide) ||
                     loses_by(planning, subgroup(planning.program, group, second), wide);
  return loses ? Band{} : rows;
}

}  // namespace

size_t wide_rows(const Planning& planning, const Group& group, const Band& rows) {
  const size_t leader = planning.leader_of(group);
  return static_cast<size_t>(std::ranges::count_if(rows, [&](const Row& row) {
    return row.counters[leader] &&
           !is_narrow(group.parts[leader].domain, *row.counters[leader], planning.least_width());
  }));
}

std::vector<Cluster> clusters_of(const Planning& planning, const Group& group) {
  std::vector<Cluster> clusters;
  for (const Members& cycle : ordered_components(group.parts.size(), group.dependences)) {
    Cluster fused;
    if (!clusters.empty() && !group.is_shared) {
      std::ranges::merge(clusters.back().members, cycle, std::back_inserter(fused.members));
      fused.common_rows = fusion_of(planning, group, clusters.back().members, cycle, fused.members);
    }
    if (fused.common_rows.empty()) {
      clusters.push_back({cycle});
    } else {
      clusters.back() = fused;
    }
  }
  return clusters;
}

}  // namespace kpnc::tile
