#include "frontend/c/nests/loops/loops.hpp"

#include <fmt/core.h>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/branches.hpp"
#include "frontend/c/nests/expressions.hpp"
#include "frontend/c/nests/loops/bounds.hpp"
#include "frontend/c/nests/loops/iteration.hpp"
#include "frontend/c/nests/loops/product_loops.hpp"
#include "frontend/c/nests/statements.hpp"
#include "model/support/limits.hpp"

namespace kpnc::c_source {
namespace {

// Says why the loop has no usable counter.
[[noreturn]] void refuse_loop(const NestWalk& walk, const Node& loop) {
  const Variables carried = carried_by(loop);
  for (const Declaration* variable : mentioned_in(loop[0])) {
    if (!carried.contains(variable) || !walk.usage.control.contains(variable)) continue;
    throw NotStatic("not-affine", loop.location,
                    walk.tracker.contains(variable)
                        ? uneven_step(*variable)
                        : fmt::format("the start of {} in this loop is not affine", variable->name),
                    kLoopAdvice);
  }
  throw NotStatic("not-affine", loop.location,
                  "this loop has no counter: no integer with a constant step decides when it ends",
                  kLoopAdvice);
}

void lower_counted(NestWalk& walk, const Node& loop) {
  Induction induction = find_induction(walk, loop);
  if (induction.counter == nullptr) refuse_loop(walk, loop);
  const Polynomial entry = walk.tracker.at(induction.counter).value;
  if (!walk.iterations.is_defined_at_large_sizes(entry.domain(walk.iterations.rank()), loop.location,
                                                 "the loop's start")) {
    walk.tracker.forget(induction.counter);
    refuse_loop(walk, loop);
  }
  if (lower_product_loop(walk, loop, induction)) return;
  const LoopStart start = entry.is_affine() ? LoopStart{Polynomial(0), *entry.affine(walk.iterations.rank())}
                                            : LoopStart{entry, constant_on(walk.iterations.rank(), 0)};
  const isl::pw_aff bound = find_bound(walk, loop, induction, start);

  // The coordinate of the last iteration.
  const int64_t direction = induction.step < 0 ? -1 : 1;
  const isl::pw_aff span = bound.sub(start.first).scale(direction);
  const isl::pw_aff last = bound.scale(direction).sub(span.mod(std::abs(induction.step)));
  const isl::set runs = span.ge_set(constant_on(walk.iterations.rank(), 0));

  const Tracking before = walk.tracker.all();
  Tracking at_end;
  isl::set broken = isl::set::empty(tuple_space(walk.iterations.rank() + 1));
  walk.iterations.in_loop(induction.counter->name, start.first, bound, induction.step,
                          walk.statement.location(), [&](const isl::pw_aff& at) {
                            const Polynomial done = enter_iteration(walk, loop, induction, start, at);
                            if (loop.form == Form::Loop) require_test(walk, loop, induction, true);
                            broken = lower_iteration(walk, loop, induction, done);
                            at_end = walk.tracker.all();
                          });
  walk.tracker.restore(before);
  if (!walk.iterations.reach().is_disjoint(runs)) {
    std::vector<isl::pw_aff> parts;
    for (size_t level = 0; level < walk.iterations.rank(); ++level)
      parts.emplace_back(coordinate(walk.iterations.rank(), level));
    parts.push_back(last);
    leave_loop(walk, loop, at_end, tuple_of(runs, parts));
  }
  if (!broken.is_empty()) {
    walk.iterations.assume_none(
        broken.intersect(isl::pw_aff(coordinate(walk.iterations.rank() + 1, walk.iterations.rank()))
                             .ne_set(extend(last, walk.iterations.rank() + 1))),
        loop.location, "an integer that decides the loop's end wraps round",
        "Use signed integers that are wide enough.");
  }
  branch(
      walk, first_coordinates(broken, walk.iterations.rank()), [] {},
      [&] { require_test(walk, loop, induction, false); });
}

// The condition must be the same in all the active iterations, each time that it is tested.
void lower_unrolled(NestWalk& walk, const Node& loop) {
  for (bool is_first = true;; is_first = false) {
    if (!is_first || loop.form == Form::Loop) {
      const Condition test = lower_condition(walk, loop[0]);
      walk.statement.flush();
      if (walk.iterations.reach().is_disjoint(test.may_hold)) return;
      if (!walk.iterations.reach().is_disjoint(test.may_fail)) break;
    }
    if (++walk.unrolled_iterations > limits::kCUnrolledIterations * (walk.iterations.is_dry_run() ? 8 : 1) ||
        leaves_by(loop[1], Form::Break))
      break;
    open_loop_body(walk);
    lower_statement(walk, loop[1]);
    walk.loops.pop_back();
    lower_statement(walk, loop[2]);
  }
  throw CannotUnroll("not-affine", loop.location, "this loop is not static", kLoopAdvice);
}

}  // namespace

void lower_loop(NestWalk& walk, const Node& loop) {
  const ExprPtr constant_test = constant_expression(loop[0]);
  const bool runs_once =
      loop.form == Form::DoLoop && constant_test && !truth_of(constant_test)->value.as_bool();
  if (runs_once) {
    // In do ... while (0) a break only skips the rest of the body, so a test on data may decide it.
    walk.loops.push_back({walk.iterations.none(), SIZE_MAX});
    lower_statement(walk, loop[1]);
    walk.loops.pop_back();
  } else if (walk.decisions.unrolled.contains(&loop)) {
    lower_unrolled(walk, loop);
  } else {
    try {
      lower_counted(walk, loop);
    } catch (const NotStatic& refusal) {
      // With this loop's variables constant, the loops within it may need no unrolling.
      walk_with_callees(loop, [&](const Node& inner) { walk.decisions.unrolled.erase(&inner); });
      walk.decisions.unrolled.insert(&loop);
      if (dynamic_cast<const CannotUnroll*>(&refusal) == nullptr) walk.decisions.refusal = refusal;
      throw Retry(refusal);
    }
  }
  if (const auto locals = walk.usage.loop_locals.find(&loop); locals != walk.usage.loop_locals.end()) {
    for (const Declaration* variable : locals->second) walk.tracker.forget(variable);
  }
}

}  // namespace kpnc::c_source
