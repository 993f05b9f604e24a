#include "analysis/regions/effects.hpp"

#include <algorithm>

namespace kpnc {

bool any_region(RegionSpan regions, const std::function<bool(const Region&)>& holds) {
  return std::ranges::any_of(regions, [&](const Region& region) {
    return holds(region) || any_region(region.body, holds) || any_region(region.otherwise, holds);
  });
}

bool holds_kind(RegionSpan regions, Region::Kind kind) {
  return any_region(regions, [&](const Region& region) { return region.kind == kind; });
}

bool is_loop(const Region& region) {
  return region.kind == Region::Kind::For || region.kind == Region::Kind::Repeat;
}

MemorySet memories_read(std::span<const ExprPtr> roots) {
  MemorySet read;
  for (const ExprPtr& node : in_evaluation_order(roots)) {
    if (node->op == Op::Variable || node->op == Op::Load) read.insert(node->slot);
  }
  return read;
}

bool reads_any(const ExprPtr& expr, const MemorySet& memories) {
  return std::ranges::any_of(memories_read({&expr, 1}), [&](size_t read) { return memories.contains(read); });
}

bool holds_call(std::span<const ExprPtr> roots) {
  return std::ranges::any_of(in_evaluation_order(roots),
                             [](const ExprPtr& node) { return node->op == Op::Call; });
}

MemorySet memories_written(const RegionTree& tree, RegionSpan regions) {
  MemorySet written;
  for_each_region(regions, [&](const Region& region) {
    for (const Store& store : region.stores) written.insert(store.memory);
    for (const size_t array : written_arrays(region)) written.insert(array);
    const bool gives_room = region.kind == Region::Kind::Discard || region.kind == Region::Kind::Reserve;
    if (gives_room || region.kind == Region::Kind::For) written.insert(region.memory);
    if (gives_room && tree.memories[region.memory].is_resizable)
      written.merge(memories_read(tree.memories[region.memory].extents));
  });
  return written;
}

std::vector<MemoryAccess> accesses_of(const Region& region) {
  std::vector<MemoryAccess> accesses;
  for (const ExprPtr& node : in_evaluation_order(roots_of(region))) {
    if (node->op == Op::Load)
      accesses.push_back({node->slot, {node->operands.begin() + 1, node->operands.end()}, false});
  }
  for (const Store& store : region.stores) {
    if (!store.subscripts.empty()) accesses.push_back({store.memory, store.subscripts, true});
  }
  return accesses;
}

bool falls_through(RegionSpan regions) {
  return std::ranges::all_of(regions, [](const Region& region) {
    if (region.kind == Region::Kind::If) return falls_through(region.body) || falls_through(region.otherwise);
    return region.kind != Region::Kind::Leave && region.kind != Region::Kind::Fail;
  });
}

const Region* leave_out_of(RegionSpan regions) {
  std::set<std::optional<size_t>> inside;
  const Region* found = nullptr;
  for_each_region(regions, [&](const Region& region) {
    if (region.kind != Region::Kind::Leave) {
      inside.insert(region.label);
    } else if (found == nullptr && !inside.contains(region.label)) {
      found = &region;
    }
  });
  return found;
}

bool is_check(const Region& region) {
  return region.kind == Region::Kind::If && region.otherwise.empty() && !falls_through(region.body) &&
         !holds_kind(region.body, Region::Kind::Leave);
}

}  // namespace kpnc
