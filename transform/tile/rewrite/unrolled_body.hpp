// Fully unrolls the inner loops of a loop body, and merges it into one statement.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "model/program/program.hpp"

namespace kpnc::tile {

using Body = std::span<const Statement>;

struct UnrollLimits {
  int64_t longest_loop;
  int64_t copies_of_one;
  int64_t copies_in_all;
};

// The body lies inside `depth` loops. Nothing if it is past the limits, or its statements do not merge.
std::optional<Statement> unrolled_body(Body body, size_t depth, const UnrollLimits& limits);

// Offers `unroll` each loop body that holds loops, from the outermost on, and replaces the body by the
// statement that it returns.
void unroll_bodies(Program& program,
                   const std::function<std::optional<Statement>(Body, size_t depth)>& unroll);

}  // namespace kpnc::tile
