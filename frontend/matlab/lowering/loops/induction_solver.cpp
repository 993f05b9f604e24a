#include "frontend/matlab/lowering/loops/induction_solver.hpp"

#include <fmt/core.h>

#include <utility>

namespace kpnc::matlab {
namespace {

constexpr size_t kMostGuesses = 5;

// Whether the number is affine with few pieces. In a tree of regions any other is quicker as a variable.
bool is_plain(const Index& number, size_t depth) {
  constexpr int kMostPieces = 6;
  return number.is_static() && static_cast<int>(number.as_function(depth).n_piece()) <= kMostPieces;
}

}  // namespace

EarlierAttempts::InductionKey InductionSolver::key_of(const Carried& carried, size_t induction) const {
  return {&loop_.command, frame_.session.space.depth(), carried.name, induction};
}

void InductionSolver::recall(Carried& carried, const Condition& is_later) const {
  for (size_t at = 0; at < carried.inductions.size(); ++at) {
    InductionVariable& induction = carried.inductions[at];
    if (induction.recall != InductionVariable::Recall::NotYet) continue;
    induction.recall = InductionVariable::Recall::Done;
    const auto change = frame_.earlier.inductions.find(key_of(carried, at));
    if (change == frame_.earlier.inductions.end()) continue;
    // The base of the induction: the guess must be right in the first iteration. check() proves the step.
    const auto& [amount, is_lower_bound] = change->second;
    const Index guess = is_lower_bound ? max(induction.before, amount) : induction.before + amount;
    if (!holds(is_later || equal(guess, induction.before))) continue;
    induction.at_start = guess.simplified();
    induction.recall = InductionVariable::Recall::Now;
  }
}

void InductionSolver::remember(const Carried& carried, const Condition& is_later) {
  for (size_t at = 0; at < carried.inductions.size(); ++at) {
    const InductionVariable& induction = carried.inductions[at];
    if (induction.guesses == 0) continue;
    const bool is_lower_bound = induction.last_guess == Guess::Largest;
    frame_.earlier.inductions[key_of(carried, at)] = {is_lower_bound
                                                          ? Index::select(is_later, induction.at_start, 0)
                                                          : induction.at_start - induction.before,
                                                      is_lower_bound};
  }
}

bool InductionSolver::guess_again(const Carried& carried, InductionVariable& induction) const {
  if (std::exchange(induction.recall, InductionVariable::Recall::Done) == InductionVariable::Recall::Now) {
    induction.at_start = induction.before;
    return true;
  }
  // Extents and the flags of break and return usually only rise.
  const bool is_monotone = !carried.is_traced || carried.name.starts_with(kHiddenMark);
  const std::vector<Guess> order = is_monotone ? std::vector{Guess::Largest, Guess::Sum, Guess::Latest}
                                               : std::vector{Guess::Sum, Guess::Latest, Guess::Largest};
  std::optional<Index> guess;
  while (!guess && induction.guesses < kMostGuesses) {
    induction.last_guess = order[induction.guesses++ % order.size()];
    guess = iterations_->guess(induction.last_guess, induction.before, induction.at_start, induction.at_end);
  }
  if (guess) induction.at_start = *guess;
  return guess.has_value();
}

// Replaces a correct Guess::Largest by a Guess::Sum with fewer pieces. In a loop of two iterations the first
// has a piece for each, and in a nest of such loops the pieces would multiply.
bool InductionSolver::restate_as_sum(InductionVariable& induction) const {
  if (induction.last_guess != Guess::Largest) return false;
  const std::optional<Index> sum =
      iterations_->guess(Guess::Sum, induction.before, induction.at_start, induction.at_end);
  const auto pieces = [&](const Index& index) {
    return index.as_function(frame_.session.space.depth()).n_piece();
  };
  if (!sum || pieces(*sum) >= pieces(induction.at_start)) return false;
  induction.at_start = *sum;
  induction.last_guess = Guess::Sum;
  return true;
}

GuessOutcome InductionSolver::give_up_formulas(std::vector<Carried>& all) {
  finds_formulas_ = false;
  iterations_.reset();
  for (Carried& carried : all) {
    if (std::exchange(carried.is_traced, false)) carried.inductions.clear();
    for (InductionVariable& induction : carried.inductions) induction.at_start = induction.before;
  }
  return GuessOutcome::Revised;
}

void InductionSolver::refuse_size(const std::string& name) const {
  loop_.restart_unrolled();
  throw NotStatic("not-affine", loop_.location,
                  fmt::format("the size of '{}' is not affine in the counter of this loop", name),
                  frame_.session.space.kernel().parameters.empty()
                      ? "Create it at its full size before the loop, and assign its elements."
                      : "Fix the sizes with --param, or create it at its full size before the loop.");
}

GuessOutcome InductionSolver::check(std::vector<Carried>& all) {
  GuessOutcome outcome = GuessOutcome::Holds;
  // The flags of break and return sort before all other names, and are settled first: they decide whether an
  // iteration runs, and so what it does to the other variables.
  for (Carried& carried : all) {
    if (outcome != GuessOutcome::Holds && !carried.name.starts_with(kHiddenMark) &&
        !loop_.command.stop_flags.empty())
      break;
    for (InductionVariable& induction : carried.inductions) {
      if (!iterations_) {
        if (!induction.at_start.is_static() || holds(equal(induction.at_start, induction.at_end))) continue;
        // Any run-time value will do: it makes extent_at_start read the recorded extent.
        induction.at_start = Index::at_run_time(make_leaf(Op::Variable, Kind::I64, 0));
        outcome = GuessOutcome::Revised;
        continue;
      }
      if (frame_.target.has_regions() &&
          !(induction.before.is_static() && is_plain(induction.at_end, frame_.session.space.depth())))
        return give_up_formulas(all);
      if (!loop_.is_read(carried.name)) continue;
      if (iterations_->carries_over(induction.at_start, induction.at_end)) {
        if (!carried.is_traced && restate_as_sum(induction)) outcome = GuessOutcome::Revised;
        continue;
      }
      outcome = GuessOutcome::Revised;
      if (guess_again(carried, induction)) continue;
      if (!carried.is_traced) {
        if (!frame_.target.has_regions()) refuse_size(carried.name);
        return give_up_formulas(all);
      }
      carried.is_traced = false;
      carried.inductions.clear();
      break;
    }
  }
  return outcome;
}

}  // namespace kpnc::matlab
