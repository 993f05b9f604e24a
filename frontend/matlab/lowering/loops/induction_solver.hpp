// Finds a formula in the loop's counter for each InductionVariable, with the guesses of recurrence.hpp.
// Where there is none, the number is kept in a variable at run time, or else the loop is unrolled.
#pragma once

#include "frontend/matlab/lowering/loops/guesses.hpp"
#include "frontend/matlab/lowering/loops/loop.hpp"

namespace kpnc::matlab {

class InductionSolver {
 public:
  // `finds_formulas` must be false unless the loop's iterations are an affine set.
  InductionSolver(OpenLoop& loop, bool finds_formulas)
      : loop_(loop), frame_(loop.frame), finds_formulas_(finds_formulas) {}

  // It turns false if check() gives up on formulas.
  bool finds_formulas() const { return finds_formulas_; }
  // Set by enter_body, and only while formulas are sought.
  const std::optional<Iterations>& iterations() const { return iterations_; }
  // Notes the loop's iterations. The target must be inside the loop.
  void enter_body(int64_t step) { iterations_.emplace(frame_.session.space, step); }

  // Takes the first guesses from CallFrame::earlier. `is_later` is false in the first iteration.
  void recall(Carried& carried, const Condition& is_later) const;
  // Compares each guess with the value at the end of the body, and replaces those that are wrong.
  GuessOutcome check(std::vector<Carried>& all);
  // Puts the guesses that have held in CallFrame::earlier.
  void remember(const Carried& carried, const Condition& is_later);

 private:
  EarlierAttempts::InductionKey key_of(const Carried& carried, size_t induction) const;
  // Replaces a wrong guess. Returns false if none is left to try.
  bool guess_again(const Carried& carried, InductionVariable& induction) const;
  bool restate_as_sum(InductionVariable& induction) const;
  GuessOutcome give_up_formulas(std::vector<Carried>& all);
  [[noreturn]] void refuse_size(const std::string& name) const;

  OpenLoop& loop_;
  CallFrame& frame_;
  bool finds_formulas_;
  std::optional<Iterations> iterations_;
};

}  // namespace kpnc::matlab
