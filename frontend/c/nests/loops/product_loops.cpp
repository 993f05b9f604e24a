#include "frontend/c/nests/loops/product_loops.hpp"

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/branches.hpp"
#include "frontend/c/nests/expressions.hpp"
#include "frontend/c/nests/loops/boxes.hpp"
#include "frontend/c/nests/loops/iteration.hpp"
#include "frontend/c/nests/pointers.hpp"
#include "frontend/c/nests/statements.hpp"

namespace kpnc::c_source {
namespace {

// A loop's condition as `counter + shift OP bound`.
struct CounterTest {
  Op op;
  const Node* bound;  // Null for zero.
  int64_t shift;
  bool is_unsigned;
};

// For conditions such as `k < n`, `k >= 0`, `k--` and `--k > 0`.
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

// The number of iterations, if it is a product of sizes.
std::optional<Polynomial> product_count(NestWalk& walk, const Node& loop, const Induction& induction) {
  const std::optional<CounterTest> test = as_counter_test(loop[0], *induction.counter);
  if (!test || loop.form != Form::Loop || leaves_by(loop[1], Form::Break)) return std::nullopt;
  const bool is_down = induction.step < 0;
  const bool is_inclusive = test->op == (is_down ? Op::Ge : Op::Le);
  const bool is_strict = test->op == (is_down ? Op::Gt : Op::Lt);
  // An unsigned counter that steps past zero wraps round, and the loop goes on.
  const bool must_hit_bound = test->op == Op::Ne || (is_down && test->is_unsigned);
  if (is_inclusive ? must_hit_bound : !is_strict && test->op != Op::Ne) return std::nullopt;
  std::optional<Polynomial> bound = Polynomial(0);
  if (test->bound != nullptr) {
    for (const Declaration* variable : carried_by(loop)) {
      if (mentioned_in(*test->bound).contains(variable)) return std::nullopt;
    }
    bound = test->bound->type.rank > 0 ? lower_pointer(walk, *test->bound).offset
                                       : lower_value(walk, *test->bound).known;
  }
  if (!bound || !walk.iterations.integers().is_total(*bound)) return std::nullopt;
  const Polynomial distance =
      (*bound - walk.tracker.at(induction.counter).value - Polynomial(test->shift)).scaled(is_down ? -1 : 1);
  if (distance.is_affine()) return std::nullopt;
  const int64_t stride = std::abs(induction.step);
  const Polynomial count = (distance + Polynomial(is_inclusive ? stride : stride - 1))
                               .transformed(walk.iterations.rank(), [&](const isl::pw_aff& part) {
                                 return part.scale_down(stride).floor();
                               });
  const Polynomial excess = count.scaled(stride) - distance;
  return (must_hit_bound ? walk.iterations.integers().is_zero(excess) : excess.is_affine())
             ? std::optional(count)
             : std::nullopt;
}

}  // namespace

bool lower_product_loop(NestWalk& walk, const Node& loop, const Induction& induction) {
  const std::optional<Polynomial> count = product_count(walk, loop, induction);
  if (!count) return false;
  std::vector<size_t> storages;
  for (const Declaration* variable : mentioned_in(loop)) {
    if (!walk.tracker.contains(variable)) continue;
    for (const auto& [storage, iterations] : walk.tracker.at(variable).targets) storages.push_back(storage);
  }
  const auto box = box_around(walk, *count, storages);
  if (!box) return false;
  Polynomial points(1);
  for (const isl::pw_aff& extent : *box) points = *points.times(extent);
  const bool is_exact = walk.iterations.integers().is_zero(points - *count);
  // If the box has more points than the count, the loop's own condition must skip the extra ones.
  const CounterTest test = *as_counter_test(loop[0], *induction.counter);
  const bool test_steps = has_effects(loop[0]);
  if (!is_exact && (test.op == Op::Ne || test_steps || (test.is_unsigned && induction.step < 0)))
    return false;

  const Tracking before = walk.tracker.all();
  const auto iterate = [&](const Polynomial& done) {
    start_iteration(walk, loop, induction, done);
    if (test_steps) lower_statement(walk, loop[0]);
    const auto run_body = [&] { lower_iteration(walk, loop, induction, done); };
    if (is_exact) return run_body();
    const Condition inside = loop_test(walk, loop);
    walk.iterations.assume_none(walk.iterations.reach().intersect(inside.may_hold).intersect(inside.may_fail),
                                loop.location, "the loop's rows are too short to be told apart",
                                "Write a loop for each factor of its bound.");
    branch(walk, inside.may_hold, run_body, [] {});
  };
  in_box(walk, induction.counter->name, *box, iterate);
  walk.tracker.restore(before);
  start_iteration(walk, loop, is_exact ? induction : Induction{}, *count);
  if (test_steps) lower_statement(walk, loop[0]);
  return true;
}

}  // namespace kpnc::c_source
