// The ranges of all that variables, arrays and memories ever hold, in any call: a fixed point over their
// writes.
#pragma once

#include "model/ranges/value_range.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// The ranges of the variables that the function's steps read.
GraphRanges::LeafRange leaf_ranges(const Function& function);

// The ranges of the memories that the tree's regions read. An array that is not constant gets the whole range
// of its type, since its unused room may hold anything.
GraphRanges::LeafRange leaf_ranges(const RegionTree& tree);

class ProgramRanges {
 public:
  explicit ProgramRanges(const Program& program);

  // The result holds references to this object and to the statement.
  GraphRanges of(const Statement& statement) const;
  const ValueRange& of_array(size_t array) const { return arrays_[array]; }

 private:
  std::vector<ValueRange> arrays_;
  std::vector<std::vector<ValueRange>> results_;  // By function.
};

}  // namespace kpnc
