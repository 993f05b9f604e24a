// The scheduler's working set: firings that are still to be ordered, with the dependences among them that no
// outer loop has satisfied.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "analysis/dependences/dependences.hpp"
#include "model/tile/tile_plan.hpp"

namespace kpnc::tile {

// low <= function <= high, where `low` and `high` are variables of the plan: the firings of one strip.
struct Limit {
  isl::aff function;
  std::optional<size_t> counter;
  std::string low;
  std::string high;
};

// Some firings of one statement.
struct Part {
  size_t statement;
  isl::set domain;
  std::vector<Limit> limits;
  std::vector<std::optional<IndexExpr>> fixed;  // For each counter: its value, once an outer loop sets it.

  isl::set firings() const;  // The domain, within the limits.
  std::vector<size_t> free_counters() const;
  size_t depth() const { return free_counters().size(); }
};

struct Group {
  std::vector<Part> parts;              // In the program's order.
  std::vector<Dependence> dependences;  // Their `source` and `target` are indices into `parts`.
  // Temporaries whose current values nothing outside the group touches, so that they may shrink.
  std::set<size_t> local_arrays;
  bool is_shared = false;  // The group lies inside strips that threads already share.

  size_t depth() const;  // The most free counters of any part.
};

// A direction along which a group can be cut. For each part, functions[part] gives a firing's place along it:
// one of the part's counters (or 0), plus a shift, plus perhaps a skew.
struct Direction {
  std::vector<isl::aff> functions;
  std::vector<std::optional<size_t>> counters;
  std::vector<int64_t> shifts;
  int64_t skew = 0;          // The multiple of the band's first non-parallel direction that is added.
  bool is_parallel = false;  // No dependence moves along the direction.
};

using Members = std::vector<size_t>;

// Some of the parts. `members` is in rising order.
Group subgroup(const Program& program, const Group& group, const Members& members);

// The strongly connected components of the dependences, in an order that respects them and is otherwise the
// program's.
std::vector<Members> ordered_components(size_t parts, const std::vector<Dependence>& dependences);

std::vector<Dependence> own_dependences(const std::vector<Dependence>& dependences, size_t part);

// The values that the direction takes over the group, or a few more.
Span span_of(const Group& group, const Direction& direction);

// `within` limits the group to one strip of the direction, and `at_value` to one value of it. For at_value
// the direction must have no skew.
Group within(Group group, const Direction& direction, const Cut& cut);
Group at_value(Group group, const Direction& direction, const std::string& variable);

// One of the part's counters as a direction, for a group that has only this part.
Direction direction_of_counter(const Part& part, size_t counter);

// at_target(y) - at_source(x), as a function on flat_pairs of a dependence { x -> y }.
isl::aff distance_along(const isl::aff& at_source, const isl::aff& at_target);

}  // namespace kpnc::tile
