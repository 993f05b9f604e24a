#include "frontend/c/nests/loops/bounds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/nests/loops/iteration.hpp"
#include "frontend/c/nests/statements.hpp"

namespace kpnc::c_source {
namespace {

// isl gives the bound a piece for each piece of the context, and one for where the loop does not run. The
// domain would then seem not to be convex, so this looks for one piece whose formula serves everywhere.
isl::pw_aff as_one_formula(const isl::pw_aff& last, const isl::pw_aff& first, const isl::set& reach) {
  std::optional<isl::pw_aff> found;
  last.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    if (found) return;
    const isl::pw_aff formula = piece.at(0);
    const isl::set runs = reach.intersect(last.ge_set(first).unite(formula.ge_set(first)));
    if (runs.is_subset(formula.eq_set(last))) found = formula;
  });
  return found.value_or(last.coalesce());
}

// The bound as a coordinate, so negated if the loop counts down. It is undefined where the loop never ends.
isl::pw_aff find_last(NestWalk& walk, const Node& loop, const Induction& induction, const LoopStart& start) {
  const size_t inner = walk.iterations.rank() + 1;
  const int64_t direction = induction.step < 0 ? -1 : 1;
  const isl::pw_aff at = coordinate(inner, walk.iterations.rank());
  const auto earliest = [](const isl::set& stops) {
    return last_by_prefix(stops).lexmin_pw_multi_aff().at(0);
  };
  const bool may_break = leaves_by(loop[1], Form::Break);
  std::optional<isl::pw_aff> last;
  bool needs_stride = loop.form == Form::DoLoop || may_break || induction.counter_wraps;
  const auto scan = [&](int64_t step) {
    const isl::set points = walk.iterations.onwards(start.first, step);
    walk.iterations.move_to(points);
    enter_iteration(walk, loop, induction, start, at.scale(direction));
    open_loop_body(walk);
    if (loop.form == Form::DoLoop) lower_statement(walk, loop[1]);
    const Condition test = loop_test(walk, loop);
    last = earliest(points.intersect(test.may_fail)).add_constant(loop.form == Form::DoLoop ? 0 : -1);
    needs_stride = step != induction.step &&
                   !points.intersect(test.may_hold).is_disjoint(at.gt_set(extend(*last, inner)));
    if (loop.form == Form::Loop && may_break)
      walk.iterations.within(test.may_hold, [&] { lower_statement(walk, loop[1]); });
    if (const isl::set& broken = walk.loops.back().broken; !broken.is_empty())
      last = own(isl_pw_aff_union_min(last->release(), earliest(broken).release()));
    walk.loops.pop_back();
  };
  const bool wraps = std::ranges::any_of(induction.forms, [&](const auto& form) {
    return form.first == induction.counter ? induction.counter_wraps : may_wrap(*form.first, loop);
  });
  const Guess guess = wraps ? Guess::FrequentWraps : Guess::NothingWraps;
  // A scan by steps of 1 gives a bound with no division. It is right if a false condition stays false.
  if (!needs_stride) dry_run(walk, guess, [&] { scan(direction); });
  if (needs_stride) dry_run(walk, guess, [&] { scan(induction.step); });
  return *last;
}

}  // namespace

isl::pw_aff find_bound(NestWalk& walk, const Node& loop, Induction& induction, const LoopStart& start) {
  const int64_t direction = induction.step < 0 ? -1 : 1;
  const Declaration& counter = *induction.counter;
  const isl::pw_aff first = extend(start.first, walk.iterations.rank()).scale(direction);
  isl::pw_aff last = find_last(walk, loop, induction, start);
  const bool can_follow = may_wrap(counter, loop) && start.base.is_affine() &&
                          wraps_exactly(*counter.type.element, induction.step);
  if (can_follow) {
    const auto fits = [&](const isl::pw_aff& value) {
      return walk.iterations.integers().fitting(*counter.type.element, value);
    };
    const isl::pw_aff final = last.sub(last.sub(first).mod(std::abs(induction.step))).scale(direction);
    const isl::pw_aff beyond = final.add_constant(induction.step);
    // A loop such as i < n, which wraps only at sizes beyond its counter's type, keeps its plain bound.
    induction.counter_wraps = walk.iterations.reach().is_disjoint(fits(beyond)) ||
                              !walk.iterations.reach().is_subset(last.domain());
    if (induction.counter_wraps) {
      last = find_last(walk, loop, induction, start);
    } else {
      walk.iterations.assume_none(walk.iterations.reach()
                                      .intersect(last.ge_set(first))
                                      .subtract(fits(leaves_by(loop[1], Form::Break) ? final : beyond)),
                                  loop.location, fmt::format("{} wraps round", counter.name),
                                  "Give it a wider type.");
    }
  }
  const isl::set endless = walk.iterations.reach().subtract(last.domain());
  const char* const advice = "Correct its condition or its step.";
  std::string cause = "this loop never ends";
  for (const auto& [variable, form] : induction.forms) {
    const bool is_followed = variable == &counter ? can_follow : variable->type.element->bits() < 32;
    if (is_followed || !may_wrap(*variable, loop)) continue;
    cause += fmt::format(", or only after {} passes the middle or the end of its range", variable->name);
    if (!walk.iterations.is_dry_run() && !endless.is_empty() && walk.iterations.reach().is_subset(endless))
      throw NotStatic("not-affine", loop.location, cause, advice);
    walk.iterations.assume_none(endless, loop.location, cause, advice);
    break;
  }
  walk.iterations.assume_no_fault(endless, loop.location, cause, advice);
  return as_one_formula(last, first, walk.iterations.reach()).scale(direction);
}

Polynomial enter_iteration(NestWalk& walk, const Node& loop, const Induction& induction,
                           const LoopStart& start, const isl::pw_aff& at) {
  const isl::pw_aff distance = at.sub(extend(start.first, walk.iterations.rank()));
  const Polynomial done =
      (induction.step < 0 ? distance.neg() : distance).scale_down(std::abs(induction.step)).floor();
  start_iteration(walk, loop, induction, done);
  if (!induction.counter_wraps)
    walk.tracker.track(*induction.counter, start.base + at, walk.tracker.at(induction.counter).targets);
  return done;
}

}  // namespace kpnc::c_source
