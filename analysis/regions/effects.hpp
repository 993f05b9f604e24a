// What regions read and write, and how they end.
#pragma once

#include <set>
#include <span>

#include "model/region/region_tree.hpp"

namespace kpnc {

using MemorySet = std::set<size_t>;
using RegionSpan = std::span<const Region>;

// Every region of the span, before those inside it.
void for_each_in(RegionSpan regions, const std::function<void(const Region&)>& visit);
bool any_region(RegionSpan regions, const std::function<bool(const Region&)>& holds);
bool holds_kind(RegionSpan regions, Region::Kind kind);
bool is_loop(const Region& region);

MemorySet memories_read(std::span<const ExprPtr> roots);
bool reads_any(const ExprPtr& expr, const MemorySet& memories);
bool holds_call(std::span<const ExprPtr> roots);
// With counters, discarded memories, and the extents of those that get room.
MemorySet memories_written(const RegionTree& tree, RegionSpan regions);

struct MemoryAccess {
  size_t memory;
  std::vector<ExprPtr> subscripts;
  bool is_write;
};
// Of arrays, by the region itself and not by those inside it.
std::vector<MemoryAccess> accesses_of(const Region& region);

// Whether what follows the regions may be reached through their end.
bool falls_through(RegionSpan regions);
// A Leave for something that lies around the regions, or null.
const Region* leave_out_of(RegionSpan regions);
// Whether it is an If that does nothing but fail where its condition holds.
bool is_check(const Region& region);

}  // namespace kpnc
