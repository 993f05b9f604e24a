// A loop controller: it walks over a set of points, one a cycle and frame after frame, and works out
// guards and addresses on the way. Channels and processes both use it.
//
// It has counters, adders and comparators alone. A constant factor becomes shifts and additions. A division
// of counters by a constant becomes a quotient and a remainder that count along with them.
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

// A value for the controller to offer, and the time that its user needs in the same cycle.
struct Wanted {
  Net net;
  double spare = 0;
};

// The values stay until a cycle in which both `valid` and the user's `ready` hold.
struct Offer {
  Net valid;
  std::vector<Net> values;
};

class Controller {
 public:
  // The set is not empty. `counters` names its coordinates. Its parameters change only during a reset.
  Controller(Settings& settings, const isl::set& points, std::vector<Counter> counters);

  // These give combinational functions of the point at which the counters stand.
  Net value_of(const IndexExpr& expr) { return net_of(linear(expr, kNow)); }
  Net is_last_point() { return all_end_from(0); }
  // The number of earlier frames, times `stride`, modulo 2^bits.
  Net frame_offset(const IndexExpr& stride, int bits);

  // Completes the controller, and pipelines those functions. With a `least_depth` of 1, nothing is offered
  // during a reset.
  Offer offer(const std::vector<Wanted>& wanted, Net ready, const Timing& timing, int least_depth = 0);

 private:
  // The point at which the counters stand, the one after it, or the first.
  enum When : uint8_t { kNow, kNext, kStart };

  struct Linear {
    std::map<Net, int64_t> terms;
    int64_t constant = 0;
    void add(const Linear& other, int64_t factor);
  };

  struct LinearDivision {
    Linear quotient;
    Net remainder;
  };

  // The loop's counter is stored less its lowest value.
  struct Level {
    IndexExpr first, last, following;
    int64_t lowest, highest;
  };

  // The registers that hold factor * (stored counter) / divisor. With 1 and 1, the counter itself.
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
  std::array<std::map<Net, size_t>, 3> level_of_;  // By When: the nets that are stored counters.
};

}  // namespace kpnc
