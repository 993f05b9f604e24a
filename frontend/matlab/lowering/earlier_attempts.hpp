// What the last lowering of each branch and loop arrived at. A loop's body is lowered several times, and
// each time the branches and loops inside it start from these results. Starting from nothing would double
// the work with each level of nesting.
#pragma once

#include <compare>
#include <map>

#include "frontend/matlab/lowering/variables/local.hpp"

namespace kpnc::matlab {

struct EarlierAttempts {
  // Names an InductionVariable of a loop.
  struct InductionKey {
    auto operator<=>(const InductionKey&) const = default;

    const Command* loop;
    size_t depth;
    std::string variable;
    size_t number;
  };

  // How an induction variable at the start of an iteration differs from its value before the loop.
  struct Change {
    Index amount;
    bool is_lower_bound;  // It is max(before, amount), rather than before + amount.
  };

  // The storage that both sides of a branch agreed on. The key is the branch's Command::assigned.
  std::map<const Names*, std::map<std::string, StorageType>> branches;
  std::map<InductionKey, Change> inductions;
};

}  // namespace kpnc::matlab
