// drop_dead_assignments of simplify.hpp.
#include <algorithm>

#include "analysis/regions/liveness.hpp"
#include "transform/region/simplify/simplify.hpp"

namespace kpnc::region_plan {
namespace {

bool does_nothing(const Region& region) {
  const bool only_holds_others = region.kind == Region::Kind::Assign || region.kind == Region::Kind::If ||
                                 region.kind == Region::Kind::For || region.kind == Region::Kind::Block;
  return only_holds_others && region.stores.empty() && region.body.empty() && region.otherwise.empty() &&
         !holds_call(region.values);
}

// This and drop_dead return whether they have dropped a write.
bool drop_dead_stores(Region& region, const MemorySet& live) {
  const std::vector<ExprPtr> roots = roots_of(region);
  if (std::erase_if(region.stores, [&](const Store& store) { return !live.contains(store.memory); }) == 0)
    return false;
  // A call may fail or have a state, so it stays, in its order.
  region.values = in_evaluation_order(roots);
  std::erase_if(region.values, [](const ExprPtr& node) { return node->op != Op::Call; });
  return true;
}

bool drop_dead(Regions& regions, MemorySet live, Liveness& liveness) {
  bool has_dropped = false;
  for (size_t at = regions.size(); at-- > 0;) {
    Region& region = regions[at];
    if (!region.body.empty() || !region.otherwise.empty()) {
      const MemorySet inside = liveness.enter(region, live);
      has_dropped |= drop_dead(region.body, inside, liveness);
      has_dropped |= drop_dead(region.otherwise, inside, liveness);
    }
    has_dropped |= drop_dead_stores(region, live);
    if (!does_nothing(region)) live = liveness.before(region, std::move(live));
  }
  std::erase_if(regions, does_nothing);
  return has_dropped;
}

}  // namespace

void drop_dead_assignments(RegionTree& tree) {
  Liveness liveness(tree);
  // Repeat, since in a loop a dead write can keep alive what the iteration before wrote.
  while (drop_dead(tree.body, liveness.after_call(), liveness)) {
  }
}

}  // namespace kpnc::region_plan
