// What is known of a program before a layout is chosen: its dataflow, dependences and weights.
#pragma once

#include "analysis/dependences/dependences.hpp"
#include "transform/tile/schedule/group.hpp"

namespace kpnc::ranks {

using tile::Members;

// The least and the greatest of some values, over all sizes. Both are 0 if there are no values.
struct Range {
  static constexpr int64_t kUnbounded = int64_t{1} << 40;

  int64_t least = 0;
  int64_t most = 0;

  int64_t width() const { return most - least; }
  int64_t farthest() const { return std::max(most, -least); }
  bool is_bounded() const { return farthest() < kUnbounded; }
};

Range range_of(const isl::pw_aff& function);
// The range of at_target(y) - at_source(x), over the pairs x -> y.
Range distances_of(const isl::map& pairs, const isl::aff& at_source, const isl::aff& at_target);
// The pairs whose ends have the same values of the outer `loops` counters.
isl::map in_same_iteration(isl::map pairs, size_t loops);
// One more than the innermost counter that the function uses, or 0 if it uses none.
size_t loops_used_by(const isl::aff& function);

struct Survey {
  Program program;
  std::vector<ArrayFlow> flows;  // For each array.
  std::vector<Dependence> dependences;
  ParameterValues sizes;        // The sizes at which work is estimated.
  std::vector<double> weights;  // About the operations of each statement, at those sizes.

  const Statement& statement(size_t number) const { return program.statements[number]; }
  isl::set firings(size_t number) const;  // The statement's domain, within the kernel's context.
  // The length of the range of values that the function takes over a statement's firings, at `sizes`.
  double values_of(size_t number, const isl::aff& function) const;
  size_t heaviest(const Members& members) const;
  double weight_of(const Members& members) const;
  double total_weight() const;
  Members users_of(size_t array) const;
  std::set<size_t> written_by(const Members& members) const;
};

// First removes the temporary arrays that the tile passes can do without, so that they need not travel.
// Nothing if the dataflow of an array takes too long to find.
std::optional<Survey> survey_of(Program program);

// Whether the array is short enough to send whole, at all sizes.
bool is_small(const Array& array);

// Whether the statement has too little work and data to be worth an axis of its own.
bool is_slight(const Survey& survey, size_t statement);

// The array's dimensions of more than one element, from the one that varies most slowly in memory.
std::vector<size_t> dimensions_to_cut(const Kernel& kernel, size_t array);

}  // namespace kpnc::ranks
