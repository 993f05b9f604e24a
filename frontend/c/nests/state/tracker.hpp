// The present values of the integers and pointers that bounds and subscripts depend on, as functions of loop
// counters and sizes. After `k = 2 * i`, the subscript of a[k] is then affine.
#pragma once

#include <utility>

#include "frontend/c/nests/state/iterations.hpp"
#include "frontend/c/syntax/usage.hpp"

namespace kpnc::c_source {

// The Declaration::offset of a variable that the front end makes up. Such a variable is always tracked.
constexpr size_t kTemporary = SIZE_MAX;

// The storages that a pointer may point into, each with the iterations in which it does. A sole storage has
// all iterations, and an integer has no storage.
using Targets = std::map<size_t, isl::set>;

Targets only_target(size_t storage);
// True only for two integers, or two pointers into one and the same storage.
bool is_same_target(const Targets& a, const Targets& b);

struct Tracked {
  Polynomial value;  // For a pointer, its offset in elements.
  Targets targets;
  size_t version = 0;  // New at each assignment, which shows whether a branch has changed the variable.
};
using Tracking = std::map<const Declaration*, Tracked, InSourceOrder>;

class ValueTracker {
 public:
  ValueTracker(const Usage& usage, ActiveIterations& iterations) : usage_(usage), iterations_(iterations) {}

  const Tracking& all() const { return tracked_; }
  bool contains(const Declaration* variable) const { return tracked_.contains(variable); }
  const Tracked& at(const Declaration* variable) const { return tracked_.at(variable); }

  // Records an assignment. The variable is forgotten if the value is unknown, or if it controls nothing.
  void track(const Declaration& variable, const std::optional<Polynomial>& value,
             const Targets& targets = {});
  // Returns what was known of the variable.
  std::optional<Tracked> forget(const Declaration* variable);
  // Goes back to a copy of all(). Returns the values that this replaces.
  Tracking restore(const Tracking& earlier) { return std::exchange(tracked_, earlier); }
  // A new name for an isl parameter, which no C variable can have.
  std::string new_parameter() { return "?" + std::to_string(++versions_); }

  // These two end an if, and take the present values as those after its else. After a test on counters, each
  // variable has the value from its own branch in each iteration.
  void merge_branches(const Tracking& after_then, const isl::set& holds, const isl::set& fails);
  // After a test on data, only the values on which both branches agree are still known.
  void keep_agreed(const Tracking& after_then);

  // The targets of a pointer in the active iterations, from its targets in each of some disjoint sets.
  Targets joined(const std::vector<std::pair<Targets, isl::set>>& cases) const;
  // Drops the targets that pointers have only outside the active iterations.
  void narrow_targets();

 private:
  const Usage& usage_;
  ActiveIterations& iterations_;
  Tracking tracked_;
  size_t versions_ = 0;
};

}  // namespace kpnc::c_source
