// Finds "definitions": loops that only fill an array with a constant, or copy another array into it. If the
// array streams, they need not run, and cost no cycle.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

struct Definition {
  size_t array;
  ExprPtr constant;  // The value of every element. For a Discard, neither this nor `source` is set.
  std::optional<size_t> source;  // Or the array is a copy: array[shift + k] = source[k].
  int64_t shift = 0;
};

std::optional<Definition> as_definition(const Draft& draft, const Region& region);

// Sets Draft::state_copies.
void find_state_copies(Draft& draft);

// Splits a loop like that of `line = [past, x]` into a definition that copies x, and one assignment for the
// few elements of state. Then the state costs the stream no cycle.
void split_concatenations(Draft& draft);

}  // namespace kpnc::machine_plan
