// The reference for a RegionTree: runs it as written, and takes no notice of nests and parallel loops.
#pragma once

#include <span>
#include <vector>

#include "model/program/array_data.hpp"
#include "model/region/region_tree.hpp"
#include "model/run/evaluator.hpp"

namespace kpnc {

// Makes the calls in turn, from fresh state. The outputs of each call have the found sizes among their
// parameters. A call that takes more than `most_steps` throws UserError. Running a region is a step, and so
// is allocating an element.
std::vector<RunData> interpret(const RegionTree& tree, std::span<const RunData> calls,
                               const LinkedCode& linked = {}, int64_t most_steps = INT64_MAX);

struct PlanCounts {
  int nests = 0;  // The runs of nests whose guard and context held.
  int parallel_loops = 0;
};

// For testing a plan: the results must be those of interpret(). Runs each Nest as its Program, and each
// parallel For backwards, with rubbish in its private memories before each iteration.
std::vector<RunData> interpret_as_planned(const RegionTree& tree, std::span<const RunData> calls,
                                          PlanCounts& counts);

}  // namespace kpnc
