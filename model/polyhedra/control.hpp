// Loops and branches that run the firings of several computations in one order.
#pragma once

#include <vector>

#include "model/polyhedra/index_expr.hpp"

namespace kpnc {

struct Control {
  enum class Kind : uint8_t {
    Block,  // Runs `body`.
    For,    // for (counter = first; condition; counter += step) body
    If,     // if (condition) body else otherwise
    Fire,   // Fires `computation` at `point`.
  };

  Kind kind = Kind::Block;
  size_t counter = 0;
  IndexExpr first;
  IndexExpr condition;
  int64_t step = 1;
  std::vector<Control> body;
  std::vector<Control> otherwise;
  size_t computation = 0;
  std::vector<IndexExpr> point;
};

// The last value of the loop's counter, if its condition is `counter <= bound` or `counter < bound`.
std::optional<IndexExpr> last_of(const Control& loop);

// times[k] maps the firings of computation k to time tuples, all of one length. The result runs all the
// firings in the lexicographic order of their times.
Control scan_in_order(const std::vector<isl::map>& times, const isl::set& context);
// How many counters scan_in_order may use. Counter k runs over element k of the time tuples. Where isl cannot
// prove that a time has only one firing, it adds loops over the firing's own coordinates.
size_t counters_of_scan(const std::vector<isl::map>& times);

Control at_sizes(const Control& control, const ParameterValues& values);

}  // namespace kpnc
