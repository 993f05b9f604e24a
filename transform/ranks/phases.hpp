// Groups the statements of a layout into what can run between two exchanges. Each phase becomes a Stage.
#pragma once

#include <map>

#include "transform/ranks/layout.hpp"

namespace kpnc::ranks {

// A distance in lines from the edge of a block, for each statement: its margin, plus `slope` for each time
// step. Drawn over time, it forms a cone.
struct Cone {
  std::map<size_t, int64_t> margins;
  int64_t slope = 0;

  int64_t widest() const;
};

struct Phase {
  Stage::Kind kind = Stage::Kind::Alone;
  Members members;
  // How many Loop phases lie around this one. A Stencil or a Loop steps through the loop at this level.
  size_t level = 0;
  std::optional<size_t> axis;
  // How far beyond its block a rank runs each statement, so that it computes every value that it reads.
  Cone outside;
  Cone inside;  // Stencil: how far inside the block each statement must stay to be independent of the halo.
  int64_t widest_distance = 0;  // Stencil: the most lines that a dependence crosses.
  bool is_backward = false;
  // For a Pipeline with strips: the strips are ranges of (the counter of this loop) + skew * line.
  std::optional<size_t> strip_loop;
  int64_t skew = 0;
  std::vector<Phase> body;
};

// With `splits_any_loop`, a loop becomes a Loop phase even if its iterations are too light to repay an
// exchange.
std::vector<Phase> phases_of(const Survey& survey, const Layout& layout, bool splits_any_loop);

// Estimates the operations that the ranks share, each weighted by how efficient its kind of phase is.
double gain_of(const Survey& survey, const Layout& layout, const std::vector<Phase>& phases);

// The function of a statement's firings whose ranges are a pipeline's strips.
isl::aff strip_function(const Lines& lines, size_t loop, int64_t skew);

}  // namespace kpnc::ranks
