// straighten_jumps of simplify.hpp.
#include <algorithm>

#include "analysis/regions/effects.hpp"
#include "transform/region/simplify/simplify.hpp"

namespace kpnc::region_plan {
namespace {

constexpr int kDeepestNesting = 16;

bool leaves(RegionSpan regions, size_t label) {
  return any_region(regions, [&](const Region& region) {
    return region.kind == Region::Kind::Leave && region.label == label;
  });
}

// Removes Leaves of `label` by moving what follows them into the other branch. The regions must end where the
// Block with that label ends.
void drop_last_leaves(Regions& regions, size_t label, int depth) {
  for (auto at = regions.begin(); at != regions.end() && depth < kDeepestNesting; ++at) {
    if (at->kind == Region::Kind::Leave && at->label == label) {
      regions.erase(at, regions.end());
      return;
    }
    if (at->kind != Region::Kind::If || !leaves({&*at, 1}, label)) continue;
    const bool body_goes_on = falls_through(at->body);
    if (at + 1 != regions.end() && body_goes_on && falls_through(at->otherwise)) continue;
    Regions& going_on = body_goes_on ? at->body : at->otherwise;
    std::move(at + 1, regions.end(), std::back_inserter(going_on));
    regions.erase(at + 1, regions.end());
    drop_last_leaves(regions.back().body, label, depth + 1);
    drop_last_leaves(regions.back().otherwise, label, depth + 1);
    return;
  }
}

bool always_fails(const Regions& regions) {
  return !falls_through(regions) && !holds_kind(regions, Region::Kind::Leave);
}

void straighten(Regions& regions) {
  Regions done;
  for (Region& region : regions) {
    if (region.kind == Region::Kind::Block && region.label) drop_last_leaves(region.body, *region.label, 0);
    straighten(region.body);
    straighten(region.otherwise);
    Regions after;
    if (region.kind == Region::Kind::If) {
      if (!always_fails(region.body) && (region.body.empty() || always_fails(region.otherwise))) {
        region.values[0] = make_op(Op::Not, {region.values[0]});
        std::swap(region.body, region.otherwise);
      }
      if (always_fails(region.body)) std::swap(after, region.otherwise);
    }
    if (region.kind == Region::Kind::Block && !(region.label && leaves(region.body, *region.label))) {
      after = std::move(region.body);
    } else {
      done.push_back(std::move(region));
    }
    std::ranges::move(after, std::back_inserter(done));
  }
  regions = std::move(done);
}

}  // namespace

void straighten_jumps(RegionTree& tree) { straighten(tree.body); }

}  // namespace kpnc::region_plan
