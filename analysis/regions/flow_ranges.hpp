// The ranges of a tree's values at each place in it, over any number of calls. Tests narrow the ranges, and
// the trip counts of loops bound their sums. Hardware needs this precision, since every bit of a register
// costs.
#pragma once

#include <map>

#include "model/ranges/value_range.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

struct FlowRanges {
  struct Outcomes {
    bool may_hold = false;
    bool may_fail = false;
  };

  std::vector<ValueRange> memories;            // By memory: every value that it ever holds.
  std::map<const Region*, Outcomes> outcomes;  // Of each If that is reached.
  // Of each For, Discard and Reserve that is reached: the ranges of Region::values.
  std::map<const Region*, std::vector<ValueRange>> values;

  // The most iterations of one run of a For.
  ValueRange::Bound most_trips(const Region& loop) const;
};

// The ranges are valid up to the first call that fails.
FlowRanges flow_ranges(const RegionTree& tree);

}  // namespace kpnc
