#include "transform/tile/schedule/fusion.hpp"

#include <algorithm>

#include "transform/tile/schedule/order.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::tile {
namespace {

constexpr size_t kMostFused = 24;

// Whether fusing would leave a deep nest, such as a matrix product, with fewer directions to tile than it has
// alone, and so with less reuse.
bool loses_by(const Planning& planning, const Group& group, size_t common_directions) {
  return group.depth() > 2 &&
         wide_directions(planning, group, find_common_parallel_directions(group)) > common_directions;
}

// Whether the fused strips would cut along the contiguous dimension of the written array, though the group
// alone could give each thread whole array rows.
bool cuts_rows(const Planning& planning, const Group& group, const Band& common, size_t leader) {
  const Statement& statement = planning.statement(group.parts[planning.leader_of(group)]);
  const std::optional<size_t> counter = common[0].counters[leader];
  return common.size() == 1 && counter && !statement.writes.empty() &&
         strides_of(planning.program.kernel, statement, statement.writes[0])[*counter] == Stride::Unit &&
         wide_directions(planning, group, find_common_parallel_directions(group)) > 1;
}

// The directions for running both clusters in the same strips. Empty if that is impossible or gains nothing.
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
  Band directions = find_common_parallel_directions(fused);
  const size_t wide = wide_directions(planning, fused, directions);
  if (wide == 0) return {};
  if (share_temporary && wide > 1) return directions;
  for (const Members& members : {first, second}) {
    const Group alone = subgroup(planning.program, group, members);
    const auto leader =
        static_cast<size_t>(std::ranges::find(both, members[planning.leader_of(alone)]) - both.begin());
    if (loses_by(planning, alone, wide) ||
        (!share_temporary && cuts_rows(planning, alone, directions, leader)))
      return {};
  }
  return directions;
}

}  // namespace

size_t wide_directions(const Planning& planning, const Group& group, const Band& directions) {
  const size_t leader = planning.leader_of(group);
  return static_cast<size_t>(std::ranges::count_if(directions, [&](const Direction& direction) {
    return direction.counters[leader] &&
           !is_narrow(group.parts[leader].domain, *direction.counters[leader], planning.least_width());
  }));
}

std::vector<Cluster> clusters_of(const Planning& planning, const Group& group) {
  std::vector<Cluster> clusters;
  for (const Members& cycle : ordered_components(group.parts.size(), group.dependences)) {
    Cluster fused;
    if (!clusters.empty() && !group.is_shared) {
      std::ranges::merge(clusters.back().members, cycle, std::back_inserter(fused.members));
      fused.common_directions = fusion_of(planning, group, clusters.back().members, cycle, fused.members);
    }
    if (fused.common_directions.empty()) {
      clusters.push_back({cycle});
    } else {
      clusters.back() = fused;
    }
  }
  return clusters;
}

}  // namespace kpnc::tile
