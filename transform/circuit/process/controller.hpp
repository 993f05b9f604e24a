// A loop controller: it steps through a set of iterations, one a cycle and frame after frame, and computes
// conditions and addresses from the counters. Channels and processes both use it.
//
// A constant factor becomes shifts and adds. A division of counters by a constant needs no divider: registers
// for the quotient and the remainder step along with the counter.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/polyhedra/index_expr.hpp"
#include "model/program/computation.hpp"
#include "transform/circuit/datapath/word_arithmetic.hpp"
#include "transform/circuit/settings.hpp"

namespace kpnc {

// A value for the controller to output, and the slack in nanoseconds that its user needs after it.
struct Wanted {
  Net net;
  double spare = 0;
};

// The controller's outputs. They hold until a cycle in which `valid` and the user's `ready` are both set.
struct Offer {
  Net valid;
  std::vector<Net> values;
};

class Controller {
 public:
  // The set is not empty. `counters` names its coordinates. Its parameters change only during a reset.
  Controller(Settings& settings, const isl::set& points, std::vector<Counter> counters);

  // These two are combinational functions of the current iteration.
  Net value_of(const IndexExpr& expr) { return net_of(linear(expr, kNow)); }
  Net is_last_point() { return all_end_from(0); }
  // The number of earlier frames, times `stride`, modulo 2^bits.
  Net frame_offset(const IndexExpr& stride, int bits);

  // Call it last: it completes the counters, and pipelines the wanted values. With a `least_depth` of 1,
  // `valid` is low during a reset.
  Offer offer(const std::vector<Wanted>& wanted, Net ready, const Timing& timing, int least_depth = 0);

 private:
  // Which iteration an expression is evaluated at: the current one, the next, or the first.
  enum When : uint8_t { kNow, kNext, kStart };

  // The sum of net * factor over the terms, plus a constant.
  struct Linear {
    std::map<Net, int64_t> terms;
    int64_t constant = 0;
    void add(const Linear& other, int64_t factor);
  };

  struct LinearDivision {
    Linear quotient;
    Net remainder;
  };

  // One loop. Its register holds the counter minus `lowest`.
  struct Level {
    IndexExpr first, last, following;
    int64_t lowest, highest;
  };

  // The registers for the quotient and remainder of factor * (counter - lowest) / divisor. With a factor and
  // divisor of 1, that is the counter's own register.
  struct Tracker {
    size_t level;
    int64_t factor, divisor;
    Division now, initial;
    std::optional<Division> next;
  };

  Division tracked(size_t level, int64_t factor, int64_t divisor, When when);
  void complete(Tracker& tracker);
  Net ends(size_t level);
  Net all_end_from(size_t level);

  Linear linear(const IndexExpr& expr, When when);
  Linear evaluated(const IndexExpr& expr, When when);
  Net comparison(const IndexExpr& expr, When when);
  LinearDivision divided(const IndexExpr& expr, int64_t divisor, When when);
  Linear atom(Net net) const;
  Net net_of(Linear form);
  void gather_sizes(Linear& form, int64_t sign);
  Net held(Net function_of_sizes);

  Settings& settings_;
  ModuleBuilder& builder_;
  IndexExpr has_points_;
  std::map<Net, Net> held_;
  std::vector<Counter> counters_;
  Net step_;
  std::vector<Level> levels_;
  std::deque<Tracker> trackers_;
  std::array<std::map<Net, size_t>, 3> level_of_;  // By When: the loop of each net that is a counter.
};

// The cycles from a change of the sizes until all that the module's controllers derive from them is right.
int settling_cycles(const Module& module);

}  // namespace kpnc
