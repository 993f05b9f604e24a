// Loops: which iterations they run.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/lowering.hpp"
#include "model/support/limits.hpp"

namespace kpnc::c_source {
namespace {

const char* const kLoopAdvice =
    "Count by a constant step between affine bounds; --param fixes a size. A loop on data belongs in a "
    "function on scalars.";

std::string uneven_step(const Declaration& variable) {
  return fmt::format("{} does not change by a constant step in this loop", variable.name);
}

// The bound has a piece for each piece of the context, and for loops that do not run. They would make the
// loop's domain seem not convex.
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

// A loop's condition as `counter + shift OP bound`.
struct CounterTest {
  Op op;
  const Node* bound;  // Null for zero.
  int64_t shift;
  bool is_unsigned;
};

// Such as `k < n`, `k >= 0`, `k--` or `--k > 0`.
std::optional<CounterTest> as_counter_test(const Node& test, const Declaration& counter) {
  const bool is_bare = !is_logical(test);
  if (!is_bare && (test.form != Form::Binary || test.op == Op::Eq || has_effects(test[1])))
    return std::nullopt;
  const Node* side = is_bare ? &test : &test[0];
  if (is_bare && test.type.rank > 0) return std::nullopt;
  CounterTest found{is_bare ? Op::Ne : test.op, is_bare ? nullptr : &test[1], 0,
                    side->type.is_integer() && !side->type.element->is_signed()};
  while (side->form == Form::Cast &&
         (side->type.rank > 0 || (side->type.is_integer() && side->type.element->bits() >= 32)))
    side = &(*side)[0];
  if (side->form == Form::Update || side->form == Form::PostUpdate) {
    const ExprPtr change = constant_expression((*side)[1]);
    if (!change || !change->type.is_integer() || (side->op != Op::Add && side->op != Op::Sub))
      return std::nullopt;
    if (side->form == Form::Update)
      found.shift = side->op == Op::Add ? change->value.as_int() : -change->value.as_int();
    side = &(*side)[0];
  }
  return side->form == Form::Variable && side->variable == &counter ? std::optional(found) : std::nullopt;
}

}  // namespace

void Lowering::run_loop(const Node& loop) {
  const ExprPtr constant_test = constant_expression(loop[0]);
  const bool runs_once =
      loop.form == Form::DoLoop && constant_test && !truth_of(constant_test)->value.as_bool();
  if (runs_once) {
    // A break only skips the rest, so tests on data may decide it.
    loops_.push_back({isl::set::empty(where_.space()), SIZE_MAX});
    run(loop[1]);
    loops_.pop_back();
  } else if (decisions_.unrolled.contains(&loop)) {
    run_unrolled(loop);
  } else {
    try {
      run_counted(loop);
    } catch (const NotStatic& refusal) {
      // With this loop's variables constant, the loops within it may need no unrolling.
      walk_with_callees(loop, [&](const Node& inner) { decisions_.unrolled.erase(&inner); });
      decisions_.unrolled.insert(&loop);
      if (dynamic_cast<const CannotUnroll*>(&refusal) == nullptr) decisions_.refusal = refusal;
      throw Retry(refusal);
    }
  }
  if (const auto locals = usage_.loop_locals.find(&loop); locals != usage_.loop_locals.end()) {
    for (const Declaration* variable : locals->second) tracked_.erase(variable);
  }
}

void Lowering::run_unrolled(const Node& loop) {
  for (bool is_first = true;; is_first = false) {
    if (!is_first || loop.form == Form::Loop) {
      const Condition test = condition(loop[0]);
      flush();
      if (reach().is_disjoint(test.may_hold)) return;
      if (!reach().is_disjoint(test.may_fail)) break;
    }
    if (++unrolled_iterations_ > limits::kCUnrolledIterations * (is_probing_ ? 8 : 1) ||
        leaves_by(loop[1], Form::Break))
      break;
    loops_.push_back({isl::set::empty(where_.space()), data_tests_});
    run(loop[1]);
    loops_.pop_back();
    run(loop[2]);
  }
  throw CannotUnroll("not-affine", loop.location, "this loop is not static", kLoopAdvice);
}

Lowering::Condition Lowering::loop_test(const Node& loop) {
  statement_ = loop.location;
  const Condition test = condition(loop[0]);
  flush();
  if (test.depends_on_data)
    throw NotStatic("not-affine", loop[0].location, fmt::format("the loop's condition {}", obstacle(loop[0])),
                    kLoopAdvice);
  return test;
}

// The loop's bounds disagree with its condition in the `faulty` iterations.
void Lowering::assume_test_holds(const Node& loop, const Induction& induction, const isl::set& faulty) {
  const char* const cause = "the loop's condition is not affine, or an integer in it wraps round";
  // No wrapping explains that, and a kernel for some steps only would be of no use.
  if (!is_probing_ && !at_small_sizes(faulty).is_empty()) {
    for (const Declaration* variable : mentioned_in(loop[0])) {
      if (induction.stepped_by_sizes.contains(variable))
        throw NotStatic("not-affine", loop.location, uneven_step(*variable), kLoopAdvice);
    }
    throw NotStatic("not-affine", loop[0].location, cause, kLoopAdvice);
  }
  assume_none(faulty, loop[0].location, cause,
              "Use signed integers that are wide enough; --param fixes a size.");
}

// Evaluates the condition, which the loop's bounds say has this outcome.
void Lowering::require_test(const Node& loop, const Induction& induction, bool outcome) {
  const Condition test = loop_test(loop);
  assume_test_holds(loop, induction, reach().intersect(outcome ? test.may_fail : test.may_hold));
}

// The iterations of a loop that would never stop, with the coordinate negated if it counts down.
isl::set Lowering::onwards(const isl::pw_aff& first, int64_t step) {
  const size_t inner = rank() + 1;
  const isl::pw_aff distance =
      isl::pw_aff(coordinate(inner, rank())).sub(extend(step < 0 ? first.neg() : first, inner));
  const isl::set ray = extend(reach(), inner).intersect(distance.ge_set(constant_on(inner, 0)));
  return std::abs(step) == 1 ? ray
                             : ray.intersect(distance.mod(std::abs(step)).eq_set(constant_on(inner, 0)));
}

// Tracks the variables as they enter the iteration whose own counter is `at`. Returns its number.
Polynomial Lowering::enter_iteration(const Node& loop, const Induction& induction, const Start& start,
                                     const isl::pw_aff& at) {
  const isl::pw_aff distance = at.sub(extend(start.first, rank()));
  const Polynomial done =
      (induction.step < 0 ? distance.neg() : distance).scale_down(std::abs(induction.step)).floor();
  start_iteration(loop, induction, done);
  if (!induction.counter_wraps)
    track(*induction.counter, start.base + at, tracked_.at(induction.counter).targets);
  return done;
}

// The bound of the loop's coordinate, where the loop ends.
isl::pw_aff Lowering::find_last(const Node& loop, const Induction& induction, const Start& start) {
  const size_t inner = rank() + 1;
  const int64_t direction = induction.step < 0 ? -1 : 1;
  const isl::pw_aff at = coordinate(inner, rank());
  const auto earliest = [](const isl::set& stops) {
    return last_by_prefix(stops).lexmin_pw_multi_aff().at(0);
  };
  const bool may_break = leaves_by(loop[1], Form::Break);
  std::optional<isl::pw_aff> last;
  bool needs_stride = loop.form == Form::DoLoop || may_break || induction.counter_wraps;
  const auto scan = [&](int64_t step) {
    const isl::set points = where_ = onwards(start.first, step);
    enter_iteration(loop, induction, start, at.scale(direction));
    loops_.push_back({isl::set::empty(where_.space()), data_tests_});
    if (loop.form == Form::DoLoop) run(loop[1]);
    const Condition test = loop_test(loop);
    last = earliest(points.intersect(test.may_fail)).add_constant(loop.form == Form::DoLoop ? 0 : -1);
    needs_stride = step != induction.step &&
                   !points.intersect(test.may_hold).is_disjoint(at.gt_set(extend(*last, inner)));
    if (loop.form == Form::Loop && may_break) within(test.may_hold, [&] { run(loop[1]); });
    if (const isl::set& broken = loops_.back().broken; !broken.is_empty())
      last = own(isl_pw_aff_union_min(last->release(), earliest(broken).release()));
    loops_.pop_back();
  };
  // Leaving out the stride gives a bound without a division, which is right if the condition stays false.
  const bool wraps = std::ranges::any_of(induction.forms, [&](const auto& form) {
    return form.first == induction.counter ? induction.counter_wraps : may_wrap(*form.first, loop);
  });
  const Guess guess = wraps ? Guess::ShortTurnsWrap : Guess::NothingWraps;
  if (!needs_stride) probe(guess, [&] { scan(direction); });
  if (needs_stride) probe(guess, [&] { scan(induction.step); });
  return *last;
}

// The bound of the loop's own counter. Sets `counter_wraps` if the loop counts on that.
isl::pw_aff Lowering::find_bound(const Node& loop, Induction& induction, const Start& start) {
  const int64_t direction = induction.step < 0 ? -1 : 1;
  const Declaration& counter = *induction.counter;
  const isl::pw_aff first = extend(start.first, rank()).scale(direction);
  isl::pw_aff last = find_last(loop, induction, start);
  const bool can_follow = may_wrap(counter, loop) && start.base.is_affine() &&
                          wraps_exactly(*counter.type.element, induction.step);
  if (can_follow) {
    const auto fits = [&](const isl::pw_aff& value) {
      return integers().fitting(*counter.type.element, value);
    };
    const isl::pw_aff final = last.sub(last.sub(first).mod(std::abs(induction.step))).scale(direction);
    const isl::pw_aff beyond = final.add_constant(induction.step);
    // A loop such as i < n, which wraps only at sizes beyond its counter's type, keeps its plain bound.
    induction.counter_wraps = reach().is_disjoint(fits(beyond)) || !reach().is_subset(last.domain());
    if (induction.counter_wraps) {
      last = find_last(loop, induction, start);
    } else {
      assume_none(reach()
                      .intersect(last.ge_set(first))
                      .subtract(fits(leaves_by(loop[1], Form::Break) ? final : beyond)),
                  loop.location, fmt::format("{} wraps round", counter.name), "Give it a wider type.");
    }
  }
  const isl::set endless = reach().subtract(last.domain());
  const char* const advice = "Correct its condition or its step.";
  std::string cause = "this loop never ends";
  for (const auto& [variable, form] : induction.forms) {
    const bool is_followed = variable == &counter ? can_follow : variable->type.element->bits() < 32;
    if (is_followed || !may_wrap(*variable, loop)) continue;
    cause += fmt::format(", or only after {} passes the middle or the end of its range", variable->name);
    if (!is_probing_ && !endless.is_empty() && reach().is_subset(endless))
      throw NotStatic("not-affine", loop.location, cause, advice);
    assume_none(endless, loop.location, cause, advice);
    break;
  }
  assume_no_fault(endless, loop.location, cause, advice);
  return as_one_formula(last, first, reach()).scale(direction);
}

void Lowering::in_loop(const std::string& counter, const isl::pw_aff& first, const isl::pw_aff& last,
                       int64_t step, const std::function<void(const isl::pw_aff&)>& body, LoopOrigin origin) {
  limits::check_loop_depth(rank(), statement_);
  const isl::set outer = where_;
  const isl::pw_aff forwards = coordinate(rank() + 1, rank());
  if (is_probing_) {
    where_ = onwards(first, step)
                 .intersect(forwards.le_set(extend(step < 0 ? last.neg() : last, rank() + 1)))
                 .coalesce();
  } else {
    builder_.open_loop(counter, first, last, step, origin);
    where_ = builder_.domain();
  }
  if (!reach().is_empty()) body(step < 0 ? forwards.neg() : forwards);
  if (!is_probing_) builder_.close_loop();
  where_ = outer;
}

// Runs the body and the step. Returns the iterations that leave the loop other than by the test at its top.
isl::set Lowering::run_iteration(const Node& loop, const Induction& induction, const Polynomial& done) {
  loops_.push_back({isl::set::empty(where_.space()), data_tests_});
  run(loop[1]);
  isl::set broken = loops_.back().broken;
  loops_.pop_back();
  const auto step = [&] {
    const auto locals = usage_.loop_locals.find(&loop);
    if (locals != usage_.loop_locals.end() && locals->second.contains(induction.counter) &&
        !assigned_in(loop[1]).contains(induction.counter))
      unstored_.insert(induction.counter);
    run(loop[2]);
    unstored_.erase(induction.counter);
    if (loop.form == Form::DoLoop) {
      const Condition test = loop_test(loop);
      assume_test_holds(loop, induction, reach().intersect(test.may_hold).intersect(test.may_fail));
      broken = broken.unite(where_.intersect(test.may_fail));
    }
    verify_iteration(loop, induction, done);
  };
  branch(
      isl::set(broken), [] {}, step);
  return broken;
}

void Lowering::refuse_loop(const Node& loop) const {
  const Variables carried = carried_by(loop);
  for (const Declaration* variable : mentioned_in(loop[0])) {
    if (!carried.contains(variable) || !usage_.control.contains(variable)) continue;
    throw NotStatic("not-affine", loop.location,
                    tracked_.contains(variable)
                        ? uneven_step(*variable)
                        : fmt::format("the start of {} in this loop is not affine", variable->name),
                    kLoopAdvice);
  }
  throw NotStatic("not-affine", loop.location,
                  "this loop has no counter: no integer with a constant step decides when it ends",
                  kLoopAdvice);
}

void Lowering::run_counted(const Node& loop) {
  Induction induction = find_induction(loop);
  if (induction.counter == nullptr) refuse_loop(loop);
  const Polynomial entry = tracked_.at(induction.counter).value;
  if (!is_defined_at_large_sizes(entry.domain(rank()), loop.location, "the loop's start")) {
    tracked_.erase(induction.counter);
    refuse_loop(loop);
  }
  if (run_over_product(loop, induction)) return;
  const Start start =
      entry.is_affine() ? Start{Polynomial(0), *entry.affine(rank())} : Start{entry, constant_on(rank(), 0)};
  const isl::pw_aff bound = find_bound(loop, induction, start);

  // The coordinate of the last iteration.
  const int64_t direction = induction.step < 0 ? -1 : 1;
  const isl::pw_aff span = bound.sub(start.first).scale(direction);
  const isl::pw_aff last = bound.scale(direction).sub(span.mod(std::abs(induction.step)));
  const isl::set runs = span.ge_set(constant_on(rank(), 0));

  const Tracking before = tracked_;
  Tracking at_end;
  isl::set broken = isl::set::empty(tuple_space(rank() + 1));
  in_loop(induction.counter->name, start.first, bound, induction.step, [&](const isl::pw_aff& at) {
    const Polynomial done = enter_iteration(loop, induction, start, at);
    if (loop.form == Form::Loop) require_test(loop, induction, true);
    broken = run_iteration(loop, induction, done);
    at_end = tracked_;
  });
  tracked_ = before;
  if (!reach().is_disjoint(runs)) {
    std::vector<isl::pw_aff> parts;
    for (size_t level = 0; level < rank(); ++level) parts.emplace_back(coordinate(rank(), level));
    parts.push_back(last);
    leave_loop(loop, at_end, tuple_of(runs, parts));
  }
  if (!broken.is_empty()) {
    assume_none(
        broken.intersect(isl::pw_aff(coordinate(rank() + 1, rank())).ne_set(extend(last, rank() + 1))),
        loop.location, "an integer that decides the loop's end wraps round",
        "Use signed integers that are wide enough.");
  }
  branch(
      first_coordinates(broken, rank()), [] {}, [&] { require_test(loop, induction, false); });
}

// The extents of a box with `count` points, or a few more. If it can, it has the rows of the given arrays.
std::optional<std::vector<isl::pw_aff>> Lowering::box_around(const Polynomial& count,
                                                             const std::vector<size_t>& storages) const {
  if (count.is_affine()) return std::vector{*count.affine(rank())};
  std::vector<isl::pw_aff> rows;
  for (const size_t storage : storages)
    rows.insert(rows.end(), storages_[storage].rows.rbegin(), storages_[storage].rows.rend());
  rows.insert(rows.end(), count.factors().begin(), count.factors().end());
  for (const isl::pw_aff& row : rows) {
    std::optional<Polynomial> quotient;
    for (int64_t spare = 0; spare <= 2 && !quotient; ++spare)
      quotient = (count + Polynomial(spare)).exact_quotient(row);
    if (auto box = quotient ? box_around(*quotient, storages) : std::nullopt) {
      box->push_back(extend(row, rank()));
      return box;
    }
  }
  return std::nullopt;
}

// Gives `body` the number of each point of the box.
void Lowering::in_box(const std::string& counter, std::span<const isl::pw_aff> extents,
                      const Polynomial& before, const std::function<void(const Polynomial&)>& body,
                      LoopOrigin origin) {
  if (extents.empty()) return body(before);
  assume_none(reach().intersect(extend(extents[0], rank()).lt_set(constant_on(rank(), 0))), statement_,
              "a factor of the number of iterations is negative", "Write a loop for each factor.");
  const std::string name =
      extents.size() == 1 ? counter : fmt::format("{}_row{}", counter, extents.size() - 1);
  const auto step_inside = [&](const isl::pw_aff& at) {
    in_box(counter, extents.subspan(1), *before.times(extents[0]) + at, body, origin);
  };
  in_loop(name, constant_aff(0), extents[0].add_constant(-1), 1, step_inside, origin);
}

// The number of iterations, if it is a product of sizes.
std::optional<Polynomial> Lowering::product_count(const Node& loop, const Induction& induction) {
  const std::optional<CounterTest> test = as_counter_test(loop[0], *induction.counter);
  if (!test || loop.form != Form::Loop || leaves_by(loop[1], Form::Break)) return std::nullopt;
  const bool is_down = induction.step < 0;
  const bool is_inclusive = test->op == (is_down ? Op::Ge : Op::Le);
  const bool is_strict = test->op == (is_down ? Op::Gt : Op::Lt);
  // An unsigned counter that steps below zero goes on.
  const bool must_hit_bound = test->op == Op::Ne || (is_down && test->is_unsigned);
  if (is_inclusive ? must_hit_bound : !is_strict && test->op != Op::Ne) return std::nullopt;
  std::optional<Polynomial> bound = Polynomial(0);
  if (test->bound != nullptr) {
    for (const Declaration* variable : carried_by(loop)) {
      if (mentioned_in(*test->bound).contains(variable)) return std::nullopt;
    }
    bound = test->bound->type.rank > 0 ? pointer(*test->bound).offset : value(*test->bound).known;
  }
  if (!bound || !integers().is_total(*bound)) return std::nullopt;
  const Polynomial distance =
      (*bound - tracked_.at(induction.counter).value - Polynomial(test->shift)).scaled(is_down ? -1 : 1);
  if (distance.is_affine()) return std::nullopt;
  const int64_t stride = std::abs(induction.step);
  const Polynomial count =
      (distance + Polynomial(is_inclusive ? stride : stride - 1))
          .transformed(rank(), [&](const isl::pw_aff& part) { return part.scale_down(stride).floor(); });
  const Polynomial excess = count.scaled(stride) - distance;
  return (must_hit_bound ? integers().is_zero(excess) : excess.is_affine()) ? std::optional(count)
                                                                            : std::nullopt;
}

// for (k = 0; k < n * m; k++) becomes two loops.
bool Lowering::run_over_product(const Node& loop, const Induction& induction) {
  const std::optional<Polynomial> count = product_count(loop, induction);
  if (!count) return false;
  std::vector<size_t> storages;
  for (const Declaration* variable : mentioned_in(loop)) {
    if (!tracked_.contains(variable)) continue;
    for (const auto& [storage, iterations] : tracked_.at(variable).targets) storages.push_back(storage);
  }
  const auto box = box_around(*count, storages);
  if (!box) return false;
  Polynomial points(1);
  for (const isl::pw_aff& extent : *box) points = *points.times(extent);
  const bool is_exact = integers().is_zero(points - *count);
  // The condition itself must then turn away the points that are left over.
  const CounterTest test = *as_counter_test(loop[0], *induction.counter);
  const bool test_steps = has_effects(loop[0]);
  if (!is_exact && (test.op == Op::Ne || test_steps || (test.is_unsigned && induction.step < 0)))
    return false;

  const Tracking before = tracked_;
  const auto iterate = [&](const Polynomial& done) {
    start_iteration(loop, induction, done);
    if (test_steps) run(loop[0]);
    const auto run_body = [&] { run_iteration(loop, induction, done); };
    if (is_exact) return run_body();
    const Condition inside = loop_test(loop);
    assume_none(reach().intersect(inside.may_hold).intersect(inside.may_fail), loop.location,
                "the loop's rows are too short to be told apart",
                "Write a loop for each factor of its bound.");
    branch(inside.may_hold, run_body, [] {});
  };
  in_box(induction.counter->name, *box, Polynomial(0), iterate, LoopOrigin::User);
  tracked_ = before;
  start_iteration(loop, is_exact ? induction : Induction{}, *count);
  if (test_steps) run(loop[0]);
  return true;
}

}  // namespace kpnc::c_source
