// What regions read and write, and how they end.
#pragma once

#include <set>
#include <span>

#include "model/region/region_tree.hpp"

namespace kpnc {

using MemorySet = std::set<size_t>;

bool any_region(RegionSpan regions, const std::function<bool(const Region&)>& holds);
bool holds_kind(RegionSpan regions, Region::Kind kind);
bool is_loop(const Region& region);

MemorySet memories_read(std::span<const ExprPtr> roots);
bool reads_any(const ExprPtr& expr, const MemorySet& memories);
bool holds_call(std::span<const ExprPtr> roots);
// Includes loop counters, discarded memories, and the extent scalars of memories that are resized.
MemorySet memories_written(const RegionTree& tree, RegionSpan regions);

struct MemoryAccess {
  size_t memory;
  std::vector<ExprPtr> subscripts;
  bool is_write;
};
// The accesses to arrays by the region itself, without those of the regions inside it.
std::vector<MemoryAccess> accesses_of(const Region& region);

// Whether control may reach the end of the regions, as opposed to always leaving or failing.
bool falls_through(RegionSpan regions);
// A Leave that jumps out of the regions, or null.
const Region* leave_out_of(RegionSpan regions);
// Whether the region is an If that fails when its condition holds, and otherwise does nothing: a bounds
// check, say.
bool is_check(const Region& region);

}  // namespace kpnc
