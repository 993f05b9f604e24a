// Looks for a counterexample: two reads that are out of order, or that take the same token. It evaluates
// constraints at sample points, and calls no solver.
#pragma once

#include <optional>

#include "analysis/math/lattice.hpp"
#include "model/network/network.hpp"

namespace kpnc {

struct Witnesses {
  std::optional<ReadPair> crossing;
  std::optional<ReadPair> sharing;
};

// The search tries the reads near both ends of each loop, and the reads one step of `directions` from those.
// It stops once it has the wanted pairs. Finding none proves nothing.
struct WitnessQuestion {
  bool wants_crossing;
  bool wants_sharing;
  IntegerMatrix directions;  // Steps of the reader that stay on the same token.
};
Witnesses find_witnesses(const isl::map& mapping, const WitnessQuestion& question);

}  // namespace kpnc
