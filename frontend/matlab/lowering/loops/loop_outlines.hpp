// The structs, cell arrays and function handles of a loop. Each must have the same outline in every
// iteration. If one changes, the first iteration is peeled, or else the loop is unrolled.
#pragma once

#include "frontend/matlab/lowering/loops/carried_variables.hpp"

namespace kpnc::matlab {

class LoopOutlines {
 public:
  LoopOutlines(OpenLoop& loop, const LoopEntry& entry) : loop_(loop), frame_(loop.frame), entry_(entry) {}

  // Gives the scope the guessed outlines, at the start of an attempt.
  void enter_loop();
  // Compares the outlines with those before the loop, and adds new members to `carried`.
  GuessOutcome end_iteration(CarriedVariables& carried);
  // Gives the scope the outlines after the loop. Those that the loop made have a value where `has_run`.
  void leave_loop(const Condition& has_run);

 private:
  // Asks for peeling, throws Restart with a new decision, or refuses the loop.
  GuessOutcome change_outline(const std::string& name);

  OpenLoop& loop_;
  CallFrame& frame_;
  const LoopEntry& entry_;
  Locals at_end_;
  // Guesses that differ from the entry: for structs that are [] there, or whose fields change their order.
  Locals at_start_;
};

}  // namespace kpnc::matlab
