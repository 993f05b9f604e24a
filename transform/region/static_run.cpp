#include "transform/region/static_run.hpp"

#include <algorithm>

#include "transform/region/affine_form.hpp"
#include "transform/region/expressions.hpp"
#include "transform/region/lift_nest.hpp"
#include "transform/region/obstacle.hpp"
#include "transform/region/work.hpp"

namespace kpnc::region_plan {
namespace {

// The time to plan tiles grows faster than the square of the number of statements.
constexpr size_t kMostAssignments = 64;
constexpr size_t kMostJoinedAssignments = 16;
constexpr size_t kLongestRun = 64;

size_t assignments_in(RegionSpan regions) {
  size_t count = 0;
  for_each_region(regions, [&](const Region& region) { count += region.stores.size(); });
  return count;
}

// The deepest nesting of Fors, not counting short ones.
size_t depth_of(RegionSpan regions) {
  size_t depth = 0;
  for (const Region& region : regions) {
    const size_t own = region.kind == Region::Kind::For && !is_short(region) ? 1 : 0;
    depth = std::max({depth, own + depth_of(region.body), depth_of(region.otherwise)});
  }
  return depth;
}

class RunFinder {
 public:
  RunFinder(const RegionTree& tree, RegionSpan block, const std::vector<MemorySet>& live, Liveness& liveness)
      : tree_(tree), block_(block), live_(live), liveness_(liveness) {}

  std::optional<StaticRun> find(size_t floor, size_t loop) {
    if (assignments_in(between(loop, loop + 1)) > kMostAssignments ||
        obstacle_in(tree_, between(loop, loop + 1)))
      return std::nullopt;
    std::vector<size_t> ends = {loop + 1};
    for (size_t end = loop + 2; end <= block_.size() && can_join(loop, end); ++end) {
      if (depth_of(between(end - 1, end)) > 0) ends.push_back(end);
    }
    // Lifting is costly, so there are two tries: the longest run whose arrays can be allocated ahead of it,
    // and the first loop alone.
    bool has_tried = false;
    for (size_t at = ends.size(); at-- > 0;) {
      if (has_tried && at > 0) continue;
      const size_t begin = earliest_begin(floor, loop, ends[at]);
      std::optional<StaticRun> run = with_room_first(begin, ends[at]);
      if (!run || !gains(run->regions.back().body, live_[ends[at]])) continue;
      if (lift(run->regions.back(), live_[ends[at]])) return run;
      has_tried = true;
    }
    return std::nullopt;
  }

 private:
  RegionSpan between(size_t begin, size_t end) const { return block_.subspan(begin, end - begin); }

  bool can_join(size_t begin, size_t end) const {
    const RegionSpan run = between(begin, end);
    return run.size() <= kLongestRun && !obstacle_in(tree_, run) &&
           (assignments_in(run) <= kMostJoinedAssignments || std::ranges::count_if(run, is_loop) == 1);
  }

  // Extends the run backwards over the Discards of temporaries, which makes those the nest's own arrays.
  size_t earliest_begin(size_t floor, size_t loop, size_t end) const {
    size_t begin = loop;
    for (size_t at = loop; at-- > floor && depth_of(between(at, at + 1)) == 0 && can_join(at, end);) {
      if (block_[at].kind == Region::Kind::Discard && !live_[end].contains(block_[at].memory)) begin = at;
    }
    return begin;
  }

  bool changes_shared_room(const Region& region, size_t begin, size_t end) const {
    return region.kind == Region::Kind::Discard && tree_.memories[region.memory].is_resizable &&
           (live_[begin].contains(region.memory) || live_[end].contains(region.memory));
  }

  // Whether the Discard can move ahead of `before`. Those regions must not use the memory or change its
  // wanted extents. Nor may they fail, or a lack of memory could be reported in place of their error.
  bool can_go_first(const Region& discard, const Regions& before) const {
    const MemorySet written = memories_written(tree_, before);
    return !written.contains(discard.memory) &&
           std::ranges::none_of(discard.values,
                                [&](const ExprPtr& value) { return reads_any(value, written); }) &&
           !any_region(before, [&](const Region& region) {
             return region.kind == Region::Kind::Fail ||
                    memories_read(roots_of(region)).contains(discard.memory);
           });
  }

  // The run, with the Discards that resize the nest's inputs and outputs moved ahead of it. Their extents are
  // parameters of the nest, so they cannot change inside. Nothing if one cannot move.
  std::optional<StaticRun> with_room_first(size_t begin, size_t end) const {
    StaticRun run{begin, end};
    Region nest{.kind = Region::Kind::Nest};
    const auto changes_room = [&](const Region& region) { return changes_shared_room(region, begin, end); };
    for (const Region& region : between(begin, end)) {
      if (changes_room(region) && can_go_first(region, nest.body)) {
        run.regions.push_back(region);
      } else if (any_region({&region, 1}, changes_room)) {
        return std::nullopt;
      } else {
        nest.body.push_back(region);
      }
    }
    nest.location = std::ranges::find_if(nest.body, [](const Region& region) {
                      return holds_kind({&region, 1}, Region::Kind::For);
                    })->location;
    run.regions.push_back(std::move(nest));
    return run;
  }

  // Whether tiles may pay. A single loop is as fast without them, unless a temporary between two loops can be
  // inlined.
  bool gains(const Regions& regions, const MemorySet& live_after) const {
    const size_t depth = depth_of(regions);
    if (depth == 0 || is_tiny(tree_, regions)) return false;
    return depth > 1 || std::ranges::any_of(regions, [&](const Region& region) {
             return region.kind == Region::Kind::Discard && !tree_.memories[region.memory].is_scalar() &&
                    !live_after.contains(region.memory) && std::ranges::count_if(regions, is_loop) > 1;
           });
  }

  bool lift(Region& region, const MemorySet& live_after) {
    std::optional<StaticNest> nest =
        lift_nest(tree_, region.body, liveness_.before(region.body, live_after), live_after);
    if (nest) region.nest = std::make_shared<StaticNest>(*std::move(nest));
    return region.nest != nullptr;
  }

  const RegionTree& tree_;
  RegionSpan block_;
  const std::vector<MemorySet>& live_;
  Liveness& liveness_;
};

}  // namespace

std::optional<StaticRun> find_static_run(const RegionTree& tree, RegionSpan block, size_t floor, size_t loop,
                                         const std::vector<MemorySet>& live, Liveness& liveness) {
  return RunFinder(tree, block, live, liveness).find(floor, loop);
}

}  // namespace kpnc::region_plan
