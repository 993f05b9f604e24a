// How tracked integers and pointers change from one iteration of a loop to the next.
//
// A dry run of the body suggests a closed form for each variable. The real walk starts an iteration from
// those forms, and checks at its end that they also give the start of the next.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

struct Induction {
  // A variable's value at the start of an iteration, from the number of iterations before it.
  using ClosedForm = std::function<std::optional<Polynomial>(const Polynomial&)>;

  std::map<const Declaration*, ClosedForm, InSourceOrder> forms;
  // For variables that swap values, as two buffers do: what each holds in iteration 0, 1, ... of one period.
  std::map<const Declaration*, std::vector<Tracked>, InSourceOrder> rotations;
  // For pointers that are in another array from the second iteration on, as after `in = out`.
  std::map<const Declaration*, Targets, InSourceOrder> later_targets;
  Variables stepped_by_sizes;  // As in `row += m`.
  // The variable with a constant step that suits best to count the loop, if there is any.
  const Declaration* counter = nullptr;
  int64_t step = 0;
  // The C variable wraps round during the loop, while the Program's counter runs on past the end of its type.
  bool counter_wraps = false;
};

// The variables from outside the loop that it assigns.
Variables carried_by(const Node& loop);

Induction find_induction(NestWalk& walk, const Node& loop);

// Tracks the carried variables as they are after `done` iterations. Those with no closed form are forgotten.
void start_iteration(NestWalk& walk, const Node& loop, const Induction& induction, const Polynomial& done);

// After the loop's step: rules out the sizes at which a variable differs from its closed form.
void verify_iteration(NestWalk& walk, const Node& loop, const Induction& induction, const Polynomial& done);

// Takes the tracker from the values before the loop to those after it. `at_end` has the values at the end of
// each iteration. `last` maps the outer counters to the last iteration, wherever the loop runs at all.
void leave_loop(NestWalk& walk, const Node& loop, const Tracking& at_end, const isl::pw_multi_aff& last);

}  // namespace kpnc::c_source
