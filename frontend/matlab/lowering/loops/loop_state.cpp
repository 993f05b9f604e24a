// One copy of the body has to serve every iteration. So lowering needs the class, size and storage of each
// variable at the start of an iteration, and those depend on what the body does. The method is to guess them,
// lower the body, and compare the variables at its end with the guess. If they differ, the emitted code is
// undone, and the next attempt has a better guess. For
//
//   y = [];
//   for k = 1:n, y(end + 1) = x(k); end
//
// the first guess is that y stays empty. The body leaves it 1x1, so y gets storage that can grow. The last
// guess is that y has k - 1 columns at the start. The body leaves k, which is the guess for iteration k + 1,
// so the guess holds by induction.
//
// If no one guess fits both the first iteration and the others, as when a scalar 0 becomes an array, the
// first iteration is "peeled": it is lowered by itself, ahead of a loop over the rest.
//
// CarriedVariables guesses classes and storage, InductionSolver formulas such as k - 1, and LoopOutlines
// watches structs, cell arrays and function handles.
#include "frontend/matlab/lowering/loops/loop_state.hpp"

#include <algorithm>

#include "frontend/matlab/lowering/expressions/operators.hpp"
#include "frontend/matlab/lowering/loops/carried_variables.hpp"
#include "frontend/matlab/lowering/loops/induction_solver.hpp"
#include "frontend/matlab/lowering/loops/loop_outlines.hpp"
#include "frontend/matlab/lowering/statements/statements.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/targets/dynamic_target.hpp"

namespace kpnc::matlab {
namespace {

constexpr size_t kMostAttempts = 24;
// A loop up to this long, as over a window, is worth unrolling to find a class.
constexpr int64_t kShortLoop = 15;

// Whether the loop has at least one iteration. For a loop on data, an unknown variable stands for that.
Condition runs_at_all(const std::optional<Progression>& range) {
  if (!range) return Condition(make_leaf(Op::Variable, Kind::Bool, 0));
  return (range->step > 0 ? range->first <= range->last : range->first >= range->last).simplified();
}

// Whether the iterations are an affine set, so that a value can be a formula in the counter.
bool has_affine_iterations(const OpenLoop& loop, const std::optional<Progression>& range) {
  const Target& target = loop.frame.target;
  return target.is_program() || (target.has_regions() && range && range->first.is_static() &&
                                 range->last.is_static() && loop.command.stop_flags.empty());
}

class LoopState {
 public:
  LoopState(OpenLoop& loop, const std::optional<Progression>& range)
      : loop_(loop),
        frame_(loop.frame),
        range_(range),
        entry_{frame_.scope.locals, runs_at_all(range)},
        solver_(loop, has_affine_iterations(loop, range)),
        carried_(loop, entry_, solver_),
        outlines_(loop, entry_),
        dropped_at_start_(frame_.dropped.names()) {}

  // Emits the loop. Returns false, with nothing emitted, if its first iteration has to be peeled.
  bool lower() {
    Target& target = frame_.target;
    const Target::Action undo = checkpoint();
    const bool was_trial = target.is_trial;
    const auto is_guessed = [&](const Carried& one) { return one.is_traced && loop_.is_read(one.name); };
    // A guess that is likely wrong is lowered as a trial, without checks. One that holds there is lowered
    // once more, with them.
    bool is_trial = was_trial || std::ranges::any_of(carried_.all, is_guessed);
    bool has_had_trial = is_trial;
    for (size_t attempts = 0;; ++attempts, undo()) {
      if (attempts == kMostAttempts)
        throw NotStatic("class-varies", loop_.location,
                        "the classes and sizes of this loop's variables do not settle");
      GuessOutcome outcome = GuessOutcome::Revised;
      target.is_trial = is_trial;
      try {
        const OpenTest open(frame_.session);
        outcome = attempt();
      } catch (const UncertainClass&) {
        if (loop_.is_peeled || carried_.all.empty()) throw;
        outcome = GuessOutcome::NeedsPeeling;
      } catch (const UserError&) {
        // Before the first trial, the fault may come from a wrong guess and not from the source.
        if (has_had_trial || carried_.all.empty()) throw;
      }
      if (outcome == GuessOutcome::NeedsPeeling) {
        undo();
        return false;
      }
      if (outcome == GuessOutcome::Holds && is_trial == was_trial) break;
      is_trial = was_trial || outcome == GuessOutcome::Revised;
      has_had_trial |= is_trial;
    }
    leave_loop();
    return true;
  }

 private:
  // Calling the result undoes an attempt, also one that has thrown half way.
  Target::Action checkpoint() {
    return [this, restore = frame_.target.checkpoint(), homes = frame_.scope.homes,
            depth = frame_.session.callers.size(), ends = frame_.ends, flags = frame_.stop_flags] {
      restore();
      frame_.scope.locals = entry_.locals;
      frame_.scope.homes = homes;
      frame_.session.callers.resize(depth);
      frame_.ends = ends;
      frame_.stop_flags = flags;
      frame_.dropped.reset_to(dropped_at_start_);
      frame_.target.here = loop_.location;
    };
  }

  // Emits the loop with the present guesses, and revises those that turn out wrong.
  GuessOutcome attempt() {
    for (Carried& carried : carried_.all) carried_.enter_loop(carried);
    outlines_.enter_loop();
    GuessOutcome outcome = GuessOutcome::Holds;
    const auto body = [&](const Index& counter) { outcome = lower_iteration(counter); };
    if (range_) {
      frame_.target.loop({loop_.counter_name, *range_, &loop_.command}, body);
    } else {
      dynamic_cast<DynamicTarget&>(frame_.target).repeat([&] { body(0); });
    }
    return outcome;
  }

  GuessOutcome lower_iteration(const Index& counter) {
    if (solver_.finds_formulas()) solver_.enter_body(range_->step);
    const Condition is_later =
        solver_.iterations() && !carried_.all.empty() ? !equal(counter, range_->first) : true;
    for (Carried& carried : carried_.all) {
      if (solver_.iterations()) solver_.recall(carried, is_later);
      carried_.start_iteration(carried, is_later);
    }
    if (solver_.iterations()) {
      loop_.run_iteration(counter);
    } else {
      run_iteration_or_leave(counter);
    }
    GuessOutcome outcome = forget_dropped();
    outcome = std::max(outcome, outlines_.end_iteration(carried_));
    if (outcome == GuessOutcome::NeedsPeeling) return outcome;
    for (Carried& carried : carried_.all) outcome = std::max(outcome, carried_.end_iteration(carried));
    if (outcome == GuessOutcome::Holds) outcome = solver_.check(carried_.all);
    if (outcome == GuessOutcome::Holds && solver_.iterations()) {
      for (const Carried& carried : carried_.all) solver_.remember(carried, is_later);
    }
    return outcome;
  }

  // A loop that data steer is left at the start of an iteration, after a break or when its test fails.
  void run_iteration_or_leave(const Index& counter) {
    auto& target = dynamic_cast<DynamicTarget&>(frame_.target);
    target.leave_loop_if(!loop_.goes_on());
    if (!range_) target.leave_loop_if(!evaluate_condition(frame_, loop_.command.value, true));
    if (loop_.value_of) loop_.take_value(counter);
    execute(frame_, loop_.command.body);
    target.here = loop_.location;
  }

  // A variable that an iteration drops, as t = toc does, is dropped at the start of the next one too.
  GuessOutcome forget_dropped() {
    DroppedValues& dropped = frame_.dropped;
    std::erase_if(carried_.all, [&](const Carried& carried) { return dropped.includes(carried.name); });
    dropped.note_path_dependent(dropped_at_start_);
    GuessOutcome outcome = GuessOutcome::Holds;
    for (const std::string& name : dropped.names()) {
      if (loop_.is_read(name) && dropped_at_start_.insert(name).second) outcome = GuessOutcome::Revised;
    }
    return outcome;
  }

  // Gives the scope the variables as they are after the loop.
  void leave_loop() {
    for (const std::string& name : loop_.command.assigned) erase_whole(frame_.scope.locals, name);
    for (const Carried& carried : carried_.all) {
      carried_.leave_loop(carried);
      const Local* left = frame_.scope.find(carried.name);
      if (solver_.iterations() && left && left->value.has_uncertain_class &&
          range(*range_).count().most() <= kShortLoop)
        frame_.session.decisions.class_hiding.insert(&loop_.command);
    }
    outlines_.leave_loop(solver_.iterations() ? entry_.runs : true);
  }

  OpenLoop& loop_;
  CallFrame& frame_;
  const std::optional<Progression> range_;
  const LoopEntry entry_;
  InductionSolver solver_;
  CarriedVariables carried_;
  LoopOutlines outlines_;
  Names dropped_at_start_;  // The guess at the variables that are dropped when an iteration starts.
};

void peel(OpenLoop& loop, const std::optional<Progression>& range) {
  loop.is_peeled = true;
  const Condition runs =
      range ? !matlab::range(*range).is_empty() : evaluate_condition(loop.frame, loop.command.value, true);
  loop.frame.target.assume(
      runs, {"this loop does not run, which leaves a variable another class or size than otherwise"});
  loop.run_iteration(range ? range->first : 0);
  if (!range) return lower_body_once(loop, range);
  const Progression rest{range->first + range->step, range->step, range->last};
  if (!holds(matlab::range(rest).is_empty())) lower_body_once(loop, rest);
}

}  // namespace

void lower_body_once(OpenLoop& loop, const std::optional<Progression>& range) {
  if (!LoopState(loop, range).lower()) peel(loop, range);
}

}  // namespace kpnc::matlab
