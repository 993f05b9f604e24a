// Loops that only say what an array starts as. Where the array streams, they cost no cycle.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

struct Definition {
  size_t array;
  ExprPtr constant;              // Of every element. A Discard has neither this nor a source.
  std::optional<size_t> source;  // Or all the elements of this array, from `shift` on.
  int64_t shift = 0;
};

std::optional<Definition> as_definition(const Draft& draft, const Region& region);

// Sets Draft::state_copies.
void find_state_copies(Draft& draft);

// Turns [state, block] into a definition and a few assignments, so that the state costs the stream no cycle.
void split_concatenations(Draft& draft);

}  // namespace kpnc::machine_plan
