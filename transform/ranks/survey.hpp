// What is known of a program before it is split, whichever way that is done.
#pragma once

#include "analysis/dependences/dependences.hpp"
#include "transform/tile/schedule/group.hpp"

namespace kpnc::ranks {

using tile::Members;

// The least and the greatest of some values, at any sizes. Both are 0 if there are none.
struct Range {
  static constexpr int64_t kUnbounded = int64_t{1} << 40;

  int64_t least = 0;
  int64_t most = 0;

  int64_t width() const { return most - least; }
  int64_t farthest() const { return std::max(most, -least); }
  bool is_bounded() const { return farthest() < kUnbounded; }
};

Range range_of(const isl::pw_aff& function);
// Of at_target(y) - at_source(x), over the pairs x -> y.
Range distances_of(const isl::map& pairs, const isl::aff& at_source, const isl::aff& at_target);
// The pairs that lie in one iteration of so many outer loops.
isl::map in_same_iteration(isl::map pairs, size_t loops);
// How many outer loops hold every counter that the function uses.
size_t loops_used_by(const isl::aff& function);

struct Survey {
  Program program;
  std::vector<ArrayFlow> flows;  // For each array.
  std::vector<Dependence> dependences;
  ParameterValues sizes;        // Typical ones.
  std::vector<double> weights;  // About the operations of each statement, at those sizes.

  const Statement& statement(size_t number) const { return program.statements[number]; }
  isl::set firings(size_t number) const;  // In the context.
  // How many values the function takes over a statement's firings, at the typical sizes.
  double values_of(size_t number, const isl::aff& function) const;
  size_t heaviest(const Members& members) const;
  double weight_of(const Members& members) const;
  double total_weight() const;
  Members users_of(size_t array) const;
  std::set<size_t> written_by(const Members& members) const;
};

// The program loses the temporaries that tiles would do without, which then need not travel. Nothing if the
// dataflow of an array takes too long to find.
std::optional<Survey> survey_of(Program program);

// Whether it is cheap to send whole, at any sizes.
bool is_small(const Array& array);

// Whether it has too little work and data to be worth an axis of its own.
bool is_slight(const Survey& survey, size_t statement);

// Its dimensions of more than one element, from the one whose subscript varies most slowly.
std::vector<size_t> dimensions_to_cut(const Kernel& kernel, size_t array);

}  // namespace kpnc::ranks
