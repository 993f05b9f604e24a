// The guesses at a loop's variables that loop_state.cpp revises until they hold.
#pragma once

#include "frontend/matlab/lowering/loops/recurrence.hpp"
#include "frontend/matlab/lowering/variables/local.hpp"

namespace kpnc::matlab {

// What the end of the body shows of a guess. Of several outcomes, the largest counts.
enum class GuessOutcome : uint8_t { Holds, Revised, NeedsPeeling };

// What is known before the loop.
struct LoopEntry {
  Locals locals;
  Condition runs;  // The loop has at least one iteration.
};

// A whole number that changes from one iteration to the next: the value of a traced variable, or an extent
// of an array that grows. For p = 1; for k = 1:n, p = p + 2; end, the three values are 1, 2k - 1 and 2k + 1.
struct InductionVariable {
  Index before;
  Index at_start;  // The guess.
  Index at_end;
  size_t guesses = 0;  // How many have been tried.
  Guess last_guess = Guess::Sum;
  // Now: `at_start` comes from EarlierAttempts, and has not been found wrong.
  enum class Recall : uint8_t { NotYet, Now, Done } recall = Recall::NotYet;
};

// A variable that the loop assigns, and that a later iteration or the code after the loop may read.
struct Carried {
  std::string name;
  std::optional<Local> before;  // Nothing if it has no value before the loop, or that value is never read.
  bool is_traced = false;       // It has no home, and its value is inductions[0].
  // For any other variable, once it is known. If it is growable, `inductions` are the extents.
  std::optional<StorageType> stored;
  std::optional<Storage> home;  // Of that type, in the present attempt.
  std::vector<InductionVariable> inductions;
  std::optional<Local> at_end;
  // A constant member of a struct that the loop assigns whole. The guess is that it stays that constant.
  bool is_unchanging = false;
  // If "best = 0" comes before a loop with "if c, best = int16(v); end", int16 can hold both. Now: in this
  // attempt the variable counts as that constant, which lets the branch find the class.
  enum class Probe : uint8_t { NotYet, Now, Done } probe = Probe::NotYet;
};

}  // namespace kpnc::matlab
