#include "transform/tile/schedule/fusion.hpp"

#include <algorithm>

#include "transform/tile/schedule/order.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::tile {
namespace {

constexpr size_t kMostFused = 24;

// Whether strips of fewer rows than its own would take reuse from a group that computes more than it loads.
bool loses_by(const Planning& planning, const Group& group, size_t common_rows) {
  return group.depth() > 2 && wide_rows(planning, group, find_common_parallel_rows(group)) > common_rows;
}

// Whether threads would share the rows of an array that the group could hand out whole.
bool cuts_rows(const Planning& planning, const Group& group, const Band& common, size_t leader) {
  const Statement& statement = planning.statement(group.parts[planning.leader_of(group)]);
  const std::optional<size_t> counter = common[0].counters[leader];
  return common.size() == 1 && counter && !statement.writes.empty() &&
         strides_of(planning.program.kernel, statement, statement.writes[0])[*counter] == Stride::Unit &&
         wide_rows(planning, group, find_common_parallel_rows(group)) > 1;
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
  for (const Members& members : {first, second}) {
    const Group alone = subgroup(planning.program, group, members);
    const auto leader =
        static_cast<size_t>(std::ranges::find(both, members[planning.leader_of(alone)]) - both.begin());
    if (loses_by(planning, alone, wide) || (!share_temporary && cuts_rows(planning, alone, rows, leader)))
      return {};
  }
  return rows;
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
