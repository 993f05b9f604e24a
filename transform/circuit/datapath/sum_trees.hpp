// Builds a long sum as a tree, where no order of its terms can round or saturate.
#pragma once

#include <span>
#include <unordered_set>

#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

class SumTrees {
 public:
  // `nodes` are all that the roots reach.
  SumTrees(std::span<const ExprPtr> nodes, std::span<const ExprPtr> roots);

  // For the last addition of such a sum, once it has been built as a chain.
  std::optional<Number> regrouped(Numbers& numbers, const Expr& node, const NodeValues& values) const;

 private:
  std::unordered_set<const Expr*> partial_sums_;  // Those that only the next addition uses.
};

}  // namespace kpnc
