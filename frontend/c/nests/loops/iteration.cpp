#include "frontend/c/nests/loops/iteration.hpp"

#include <fmt/core.h>

#include "frontend/c/nests/branches.hpp"
#include "frontend/c/nests/expressions.hpp"
#include "frontend/c/nests/numbers.hpp"
#include "frontend/c/nests/statements.hpp"

namespace kpnc::c_source {
namespace {

// In the `faulty` iterations, the loop's bounds disagree with its condition.
void assume_test_holds(NestWalk& walk, const Node& loop, const Induction& induction, const isl::set& faulty) {
  const char* const cause = "the loop's condition is not affine, or an integer in it wraps round";
  // At small sizes no integer wraps, so the bounds are simply wrong. Ruling out such sizes would leave a
  // useless kernel, such as one for `i += m` with only m = 1.
  if (!walk.iterations.is_dry_run() && !at_small_sizes(faulty).is_empty()) {
    for (const Declaration* variable : mentioned_in(loop[0])) {
      if (induction.stepped_by_sizes.contains(variable))
        throw NotStatic("not-affine", loop.location, uneven_step(*variable), kLoopAdvice);
    }
    throw NotStatic("not-affine", loop[0].location, cause, kLoopAdvice);
  }
  walk.iterations.assume_none(faulty, loop[0].location, cause,
                              "Use signed integers that are wide enough; --param fixes a size.");
}

}  // namespace

std::string uneven_step(const Declaration& variable) {
  return fmt::format("{} does not change by a constant step in this loop", variable.name);
}

Condition loop_test(NestWalk& walk, const Node& loop) {
  walk.statement.set_location(loop.location);
  const Condition test = lower_condition(walk, loop[0]);
  walk.statement.flush();
  if (test.depends_on_data)
    throw NotStatic("not-affine", loop[0].location,
                    fmt::format("the loop's condition {}", why_not_affine(walk, loop[0])), kLoopAdvice);
  return test;
}

void require_test(NestWalk& walk, const Node& loop, const Induction& induction, bool outcome) {
  const Condition test = loop_test(walk, loop);
  assume_test_holds(walk, loop, induction,
                    walk.iterations.reach().intersect(outcome ? test.may_fail : test.may_hold));
}

isl::set lower_iteration(NestWalk& walk, const Node& loop, const Induction& induction,
                         const Polynomial& done) {
  open_loop_body(walk);
  lower_statement(walk, loop[1]);
  isl::set broken = walk.loops.back().broken;
  walk.loops.pop_back();
  const auto step = [&] {
    const auto locals = walk.usage.loop_locals.find(&loop);
    if (locals != walk.usage.loop_locals.end() && locals->second.contains(induction.counter) &&
        !assigned_in(loop[1]).contains(induction.counter))
      walk.unstored_counters.insert(induction.counter);
    lower_statement(walk, loop[2]);
    walk.unstored_counters.erase(induction.counter);
    if (loop.form == Form::DoLoop) {
      const Condition test = loop_test(walk, loop);
      assume_test_holds(walk, loop, induction,
                        walk.iterations.reach().intersect(test.may_hold).intersect(test.may_fail));
      broken = broken.unite(walk.iterations.where().intersect(test.may_fail));
    }
    verify_iteration(walk, loop, induction, done);
  };
  branch(
      walk, isl::set(broken), [] {}, step);
  return broken;
}

}  // namespace kpnc::c_source
