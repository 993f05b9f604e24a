#include "frontend/matlab/lowering/loops/for_loop.hpp"

#include <fmt/core.h>

#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/expressions/ranges.hpp"
#include "frontend/matlab/lowering/loops/loop_state.hpp"
#include "frontend/matlab/targets/region_target.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

// Unrolls the loop: one iteration for each column of the values.
void run_each(OpenLoop& loop, const Tensor& values) {
  CallFrame& frame = loop.frame;
  const Shape shape = constant_shape(frame.target, folded(values.shape, 2),
                                     "the length of this loop, which chooses among cells or fields,");
  if (shape[1].most() > limits::kMatlabUnrolledIterations) {
    refuse(
        "not-constant",
        fmt::format("this loop chooses among cells or fields, and is longer than the limit of {} iterations",
                    limits::kMatlabUnrolledIterations),
        "Keep the members in the rows or pages of one array.");
  }
  const Tensor copy = with_leaves(values, [&](const Tensor& leaf) {
    return leaf.effort.reads > 0 && !leaf.progression
               ? frame.target.snapshot(leaf, loop.counter_name + "_values")
               : leaf;
  });
  const Tensor columns = values.container ? copy : reshaped(copy, folded(copy.shape, 2));
  loop.value_of = [=, &frame](const Index& column) -> Tensor {
    if (!columns.container)
      return rearranged(columns, {shape[0], 1}, [column](const Subscripts& at) {
        return Subscripts{at[0], column};
      });
    return subscripted(frame.target, columns, {Selector(), Tensor(Scalar::counting(column))}, "");
  };
  if (count_of(shape).is(0)) frame.scope.assign(loop.counter_name, Tensor());
  for (int64_t at = 1; !shape[0].is(0) && at <= shape[1].most() && loop.goes_on().constant() != false; ++at)
    loop.run_iteration(at);
}

}  // namespace

void lower_for(OpenLoop& loop) {
  CallFrame& frame = loop.frame;
  loop.counter_name = loop.command.targets[0].text;

  const bool is_computed_range = frame.target.has_regions() && is_range(loop.command.value);
  const RangeUse use = is_computed_range && !loop.command.body.empty() &&
                               loop.subscripts_in_body(false).contains(loop.counter_name)
                           ? RangeUse::LoopOverSubscripts
                           : RangeUse::Loop;
  Tensor values = is_computed_range ? evaluate_range(frame, loop.command.value, use)
                                    : evaluate(frame, loop.command.value);
  frame.target.here = loop.location;
  if (values.container || loop.picks_members()) return run_each(loop, surely_set(frame.target, values));
  if (values.progression && values.shape.size() == 2 && values.shape[0].is(1)) {
    loop.value_of = [kind = values.kind](const Index& counter) {
      return converted(Tensor(Scalar::counting(counter)), kind);
    };
    loop.counting_variable = loop.counter_name;
    return run_range(loop, *values.progression);
  }
  // The body may assign the variables that the values come from, so the loop runs over a copy.
  if (values.effort.reads > 0 && !is_computed_range)
    values = frame.target.snapshot(values, loop.counter_name + "_values");
  values = reshaped(values, folded(values.shape, 2));
  loop.value_of = [values](const Index& column) {
    return rearranged(values, {values.shape[0], 1}, [column](const Subscripts& at) {
      return Subscripts{at[0], column};
    });
  };
  run_range(loop, {1, 1, Index::select((values.shape[0] <= 0).simplified(), 0, values.shape[1])});
}

void run_range(OpenLoop& loop, const Progression& range) {
  CallFrame& frame = loop.frame;
  Progression simple{range.first.simplified(), range.step, range.last.simplified()};
  if (auto* regions = dynamic_cast<RegionTarget*>(&frame.target))
    simple = {regions->held(simple.first), simple.step, regions->held(simple.last)};
  const Index count = matlab::range(simple).count();
  if (count.is(0)) {
    if (loop.value_of) frame.scope.locals[loop.counter_name] = {Tensor()};
    return;
  }
  Decisions& decisions = frame.session.decisions;
  loop.may_be_unrolled = (frame.target.is_program() || frame.target.has_regions()) && count.constant();
  if (!decisions.unrolled.contains(&loop.command) || !loop.may_be_unrolled)
    return lower_body_once(loop, simple);
  if (*count.constant() > limits::kMatlabUnrolledIterations) {
    decisions.is_too_long_to_unroll = true;
    return lower_body_once(loop, simple);
  }
  frame.session.note("unrolled", loop.location,
                     fmt::format("the loop at line {} is unrolled, since {}", loop.location.line,
                                 decisions.class_hiding.contains(&loop.command)
                                     ? "the class of a variable depends on the iteration"
                                     : "it is static but not affine"));
  auto* program = dynamic_cast<ProgramTarget*>(&frame.target);
  const size_t before = program ? program->statement_count() : 0;
  for (int64_t at = 0; at < *count.constant() && loop.goes_on().constant() != false; ++at) {
    loop.run_iteration(simple.first + at * simple.step);
    // Gives up early if the statements will pass their limit. Later iterations may be shorter, so the
    // estimate is half of what the pace so far would give.
    if (!program || at == 0 || !loop.command.stop_flags.empty()) continue;
    const size_t pace = (program->statement_count() - before) / static_cast<size_t>(at + 1);
    program->check_statement_count(pace * static_cast<size_t>(*count.constant()) / 2);
  }
}

}  // namespace kpnc::matlab
