#include "analysis/regions/liveness.hpp"

namespace kpnc {

Liveness::Liveness(const RegionTree& tree) {
  for (size_t at = 0; at < tree.memories.size(); ++at) {
    const Memory& memory = tree.memories[at];
    const bool lasts = memory.lifetime == Memory::Lifetime::Persistent;
    if (lasts) after_failure_.insert(at);
    if (lasts || memory.size || (memory.array && tree.kernel.arrays[*memory.array].is_output))
      after_call_.insert(at);
  }
}

// One pass over a loop's body is enough: whatever a second pass made live, the first has made live already.
MemorySet Liveness::before(const Region& region, MemorySet after) {
  if (region.label && region.kind != Region::Kind::Leave) after_label_[*region.label] = after;
  MemorySet live = std::move(after);
  switch (region.kind) {
    case Region::Kind::Take:
    case Region::Kind::Assign:
      for (const Store& store : region.stores) {
        if (store.subscripts.empty()) live.erase(store.memory);
      }
      break;
    case Region::Kind::Discard: live.erase(region.memory); break;
    case Region::Kind::Reserve: break;
    case Region::Kind::If: {
      MemorySet otherwise = before(region.otherwise, live);
      live = before(region.body, std::move(live));
      live.merge(otherwise);
      break;
    }
    case Region::Kind::For:
      live.merge(before(region.body, live));
      live.erase(region.memory);
      break;
    case Region::Kind::Repeat: live = before(region.body, {}); break;
    case Region::Kind::Block:
    case Region::Kind::Nest: live = before(region.body, std::move(live)); break;
    case Region::Kind::Leave: live = after_label_.at(region.label.value()); break;
    case Region::Kind::Give:
    case Region::Kind::Warn: break;
    case Region::Kind::Call: live.insert(region.arrays.begin(), region.arrays.end()); break;
    case Region::Kind::Fail: live = after_failure_; break;
  }
  const std::vector<ExprPtr> roots = roots_of(region);
  live.merge(memories_read(roots));
  // A called function may fail, after which the persistent memories must be right.
  if (!after_failure_.empty() && holds_call(roots)) live.insert(after_failure_.begin(), after_failure_.end());
  return live;
}

MemorySet Liveness::before(RegionSpan regions, MemorySet after) {
  for (size_t at = regions.size(); at-- > 0;) after = before(regions[at], std::move(after));
  return after;
}

MemorySet Liveness::enter(const Region& region, const MemorySet& after) {
  if (region.label && region.kind != Region::Kind::Leave) after_label_[*region.label] = after;
  if (!is_loop(region)) return after;
  MemorySet live = region.kind == Region::Kind::For ? after : MemorySet();
  live.merge(before(region.body, live));
  return live;
}

}  // namespace kpnc
