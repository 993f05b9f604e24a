// The memories whose contents may still be read, at each place in a tree of regions.
//
// An array stays live through writes to its elements, back to a Discard. A caller walks down the tree, and
// calls `enter` for each region that it goes into.
#pragma once

#include <map>

#include "analysis/regions/effects.hpp"

namespace kpnc {

class Liveness {
 public:
  explicit Liveness(const RegionTree& tree);

  const MemorySet& after_call() const { return after_call_; }
  MemorySet before(const Region& region, MemorySet after);
  MemorySet before(RegionSpan regions, MemorySet after);
  // What is live at the end of the region's body, or of either branch.
  MemorySet enter(const Region& region, const MemorySet& after);

 private:
  MemorySet after_call_;
  MemorySet after_failure_;
  std::map<size_t, MemorySet> after_label_;
};

}  // namespace kpnc
