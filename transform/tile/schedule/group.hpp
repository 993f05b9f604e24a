// Firings that are still to be ordered, with the dependences among them that no outer loop has settled.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "analysis/dependences/dependences.hpp"
#include "model/tile/tile_plan.hpp"

namespace kpnc::tile {

// `function` lies between two variables of the plan.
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
  std::vector<Dependence> dependences;  // Between numbers in `parts`.
  std::set<size_t> local_arrays;        // Temporaries whose present elements nothing outside touches.
  bool is_shared = false;               // It already runs on one thread of several.

  size_t depth() const;  // That of its deepest part.
};

// One direction in which a group can be cut: for each part a counter, shifted and perhaps skewed.
struct Direction {
  std::vector<isl::aff> functions;
  std::vector<std::optional<size_t>> counters;
  std::vector<int64_t> shifts;
  int64_t skew = 0;          // Times the band's first row that is not parallel.
  bool is_parallel = false;  // Every dependence stays within one value of it.
};

using Members = std::vector<size_t>;

// Some of the parts. `members` is in rising order.
Group subgroup(const Program& program, const Group& group, const Members& members);

// The cycles of the dependences, in an order that respects them and is otherwise the program's.
std::vector<Members> ordered_components(size_t parts, const std::vector<Dependence>& dependences);

std::vector<Dependence> own_dependences(const std::vector<Dependence>& dependences, size_t part);

// The values that the row takes, or a few more.
Span span_of(const Group& group, const Direction& direction);

// The group within a piece of span_of, and at one value of it. A row with one value must have no skew.
Group within(Group group, const Direction& direction, const Cut& cut);
Group at_value(Group group, const Direction& direction, const std::string& variable);

// The part's counter as a row of a group that has only this part.
Direction direction_of_counter(const Part& part, size_t counter);

// The row's value at the target minus that at the source, on flat_pairs(dependence.pairs).
isl::aff distance_along(const isl::aff& at_source, const isl::aff& at_target);

}  // namespace kpnc::tile
