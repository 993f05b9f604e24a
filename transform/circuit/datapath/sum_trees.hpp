// Turns a chain of additions into an adder tree, if no order of the terms can round or saturate.
#pragma once

#include <span>
#include <unordered_set>

#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

class SumTrees {
 public:
  // `nodes` are all that the roots reach.
  SumTrees(std::span<const ExprPtr> nodes, std::span<const ExprPtr> roots);

  // The tree, if the node is the last addition of such a chain. The chain must have been built, and is left
  // dead.
  std::optional<Number> regrouped(Numbers& numbers, const Expr& node, const NodeValues& values) const;

 private:
  std::unordered_set<const Expr*> partial_sums_;  // The additions whose only user is the next one in a chain.
};

}  // namespace kpnc
