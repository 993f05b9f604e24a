// Finds where operators fit in a block, and which of those places are safe.
#pragma once

#include <vector>

#include "model/scalar/custom_operator.hpp"
#include "transform/operators/flow_graph.hpp"
#include "transform/operators/normal_form.hpp"

namespace kpnc {

struct Pattern {
  Pattern(OperatorPtr defined, Spelling spelling);

  OperatorPtr custom;
  FlowGraph graph;  // One block, whose roots are the results.
};

struct Match {
  OperatorPtr custom;
  std::vector<size_t> members;  // The vertices that the operator replaces, in rising order.
  std::vector<size_t> arguments;
  std::vector<size_t> results;
  int64_t saving = 0;                // Cycles in each firing.
  Verdict verdict = Verdict::Taken;  // Taken, unless a test has rejected the match.
};

struct Matches {
  std::vector<Match> found;  // By pattern, then by place.
  bool is_complete = true;   // False if a search was cut short.
};

// The matches whose results lie in the block, each judged by itself.
Matches find_matches(const FlowGraph& graph, size_t block, const std::vector<Pattern>& patterns);

}  // namespace kpnc
