// Looks for two concrete reads that cross or share a token, by evaluating constraints and without a solver.
#pragma once

#include <optional>

#include "analysis/math/lattice.hpp"
#include "model/network/network.hpp"

namespace kpnc {

struct Witnesses {
  std::optional<ReadPair> crossing;
  std::optional<ReadPair> sharing;
};

// Tries the reads near the ends of each loop, and those one step of `directions` from them. Finding none
// proves nothing. It stops early once it has found those that are wanted.
struct WitnessQuestion {
  bool wants_crossing;
  bool wants_sharing;
  IntegerMatrix directions;  // Steps of the reader that the mapping's matrix takes to zero.
};
Witnesses find_witnesses(const isl::map& mapping, const WitnessQuestion& question);

}  // namespace kpnc
