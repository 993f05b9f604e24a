// Chooses among the matches of a block, and puts calls in their places.
#pragma once

#include <functional>
#include <vector>

#include "transform/operators/match.hpp"

namespace kpnc {

// The most partial covers that the search keeps. Any 14 matches have no more.
constexpr size_t kMostPartialCovers = size_t{1} << 14;

struct Cover {
  std::vector<size_t> taken;  // Numbers of matches, in rising order.
  bool is_exact = true;
};

// best_cover and first_match_cover choose among the matches whose verdict is Taken, such that none overlap
// and they form no cycle.

// The choice that saves most: a maximum-weight independent set, with the cycles ruled out.
Cover best_cover(const FlowGraph& graph, const std::vector<Match>& matches,
                 size_t most_partial_covers = kMostPartialCovers);
// The greedy choice: each match, in the order found, that fits beside those before it.
Cover first_match_cover(const FlowGraph& graph, const std::vector<Match>& matches);

// Sets the verdict of each match that the cover leaves out.
void set_verdicts(const FlowGraph& graph, const Cover& cover, std::vector<Match>& matches);

// The block's roots, with a call for each match that is taken.
std::vector<ExprPtr> covered_roots(const FlowGraph& graph, size_t block, const std::vector<Match>& matches,
                                   const std::function<size_t(const OperatorPtr&)>& function_for);

}  // namespace kpnc
