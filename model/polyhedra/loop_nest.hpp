// One perfect loop nest that scans a set in lexicographic order.
#pragma once

#include <optional>
#include <vector>

#include "model/polyhedra/index_expr.hpp"

namespace kpnc {

// for (x = first; x <= last; x += step) if (guard) ...
// The bounds are exact, so a loop that is reached runs at least once, and the guard holds at both ends.
struct Loop {
  IndexExpr first;  // `first` and `last` depend on the counters of the loops around this one.
  IndexExpr last;
  int64_t step = 1;
  IndexExpr guard = 1;  // May depend on this loop's counter too. It is 1 unless the set has holes.
};

// Whether the loop's bounds or guard use the counter of the loop at `level`.
bool depends_on(const Loop& loop, size_t level);

struct LoopNest {
  IndexExpr guard = 1;      // A condition on the parameters: whether the set has any point.
  std::vector<Loop> loops;  // Loop k runs counter k.
};

LoopNest loop_nest(const isl::set& set, const isl::set& context);
LoopNest at_sizes(const LoopNest& nest, const ParameterValues& values);

// Steps through a nest that holds no parameter.
class NestWalker {
 public:
  explicit NestWalker(LoopNest nest);

  bool is_done() const { return is_done_; }
  const std::vector<int64_t>& point() const { return point_; }
  void advance();

 private:
  void restart_from(size_t level);

  LoopNest nest_;
  std::vector<int64_t> point_;
  std::vector<int64_t> last_;
  bool is_done_;
};

// The number of points of a set without parameters. Nothing if it has any, or if counting would take long.
std::optional<int64_t> count_points(const isl::set& set);

}  // namespace kpnc
