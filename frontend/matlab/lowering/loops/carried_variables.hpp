// Guesses the class, size and storage of the arrays that a loop carries from one iteration to the next.
#pragma once

#include "frontend/matlab/lowering/loops/induction_solver.hpp"

namespace kpnc::matlab {

class CarriedVariables {
 public:
  // The first guess is that each variable stays as it is before the loop.
  CarriedVariables(OpenLoop& loop, const LoopEntry& entry, const InductionSolver& solver);

  // Adds a member that has turned up in the body, unless it is known.
  void add(const std::string& name);

  // The steps of an attempt, in their order.
  // Moves the variable to the home that it has during the loop.
  void enter_loop(Carried& carried);
  // Gives the scope the guessed value. `is_later` is false in the first iteration.
  void start_iteration(const Carried& carried, const Condition& is_later);
  // Moves the variable back to its home, or widens the guess if it does not fit.
  GuessOutcome end_iteration(Carried& carried);
  // Gives the scope the value after the loop, once all guesses hold.
  void leave_loop(const Carried& carried);

  std::vector<Carried> all;

 private:
  // Whether a member is known to change, or may still be Carried::is_unchanging.
  enum class Change : uint8_t { Unknown, Seen };

  Carried carried_of(const std::string& name, Change change) const;
  // end_iteration, for a variable that is not traced.
  GuessOutcome keep_stored(Carried& carried, const Local& end);

  OpenLoop& loop_;
  CallFrame& frame_;
  const LoopEntry& entry_;
  const InductionSolver& solver_;
  Names subscripts_;  // In a tree of regions, the variables that are worth tracing.
};

}  // namespace kpnc::matlab
