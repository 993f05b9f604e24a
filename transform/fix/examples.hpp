// Runs a kernel in floating point on example data, and records the range of each Row, and the results.
#pragma once

#include "model/fix/type_choice.hpp"
#include "model/program/array_data.hpp"
#include "transform/fix/convert.hpp"

namespace kpnc::fix {

// For each result of the kernel, laid out as ComparedResult::wanted.
using Results = std::vector<std::vector<double>>;

// Successive calls from the initial state, and their results in floating point.
struct Example {
  std::vector<RunData> calls;
  Results wanted;
};

struct Examples {
  Example given;
  // The given data, rotated and scaled down a little. With few results or few argument values, short words
  // could meet the goal by luck on the given data alone.
  std::vector<Example> variants;
  std::vector<Observations> seen;  // By row.
  std::vector<int64_t> runs;       // How often each graph ran, in the order of edit_graphs.
  // By row: whether the runs may miss its rounding error, since it takes very few values, or the results are
  // a few whole numbers such as an index.
  std::vector<bool> is_barely_tried;
  int64_t most_steps = 0;  // A run in fixed point that takes more interpreter steps counts as endless.
};

// Throws UserError if the kernel stops, or a result is not finite.
Examples observe(const Survey& survey, std::vector<RunData> calls);

// `types` are empty for outputs in floating point.
Results results_in(const Survey& survey, const Types& types, std::span<const RunData> outputs);

}  // namespace kpnc::fix
