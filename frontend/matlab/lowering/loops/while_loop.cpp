#include "frontend/matlab/lowering/loops/while_loop.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/calls/stateful_calls.hpp"
#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/expressions/operators.hpp"
#include "frontend/matlab/lowering/loops/for_loop.hpp"
#include "frontend/matlab/lowering/loops/loop_state.hpp"
#include "frontend/matlab/lowering/statements/statements.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

constexpr int64_t kMostSimulatedIterations = 100'000;

// The statements that assign `names`, or anything that those depend on, which is added to `names`. Nothing if
// one of these statements is a loop or assigns elements.
std::optional<Block> slice_of(const Block& block, Names& names) {
  Block slice;
  for (size_t known = 0; known < names.size();) {
    known = names.size();
    slice.clear();
    for (const Command& command : block) {
      if (!shares_a_name(command.assigned, names)) continue;
      const auto is_whole = [](const Node& target) { return target.kind != Node::Kind::Apply; };
      const bool is_plain = command.kind == Command::Kind::Assign &&
                            std::all_of(command.targets.begin(), command.targets.end(), is_whole);
      if (!is_plain && command.kind != Command::Kind::If) return std::nullopt;
      names.merge(names_in(command.value));
      const std::optional<Block> body = slice_of(command.body, names);
      const std::optional<Block> otherwise = slice_of(command.otherwise, names);
      if (!body || !otherwise) return std::nullopt;
      slice.push_back(command);
      slice.back().body = *body;
      slice.back().otherwise = *otherwise;
    }
  }
  return slice;
}

// The range of "while k <= n, ...; k = k + 1; end", if the loop is like that. Sets `variable` to k.
std::optional<Progression> counting_range(OpenLoop& loop, std::string& variable) {
  CallFrame& frame = loop.frame;
  const Node& test = loop.command.value;
  Names names = names_in(test);
  const std::optional<Block> slice = slice_of(loop.command.body, names);
  if (!slice || slice->size() != 1 || slice->front().targets.size() != 1 ||
      test.kind != Node::Kind::Operator || !Names{"lt", "le", "gt", "ge"}.contains(test.text)) {
    return std::nullopt;
  }
  variable = slice->front().targets[0].text;
  const Node& update = slice->front().value;
  const auto is_variable = [&](const Node& node) {
    return node.kind == Node::Kind::Name && node.text == variable;
  };
  const size_t side = is_variable(test.children[0]) ? 0 : 1;
  if (!is_variable(test.children[side]) || touches(names_in(test.children[1 - side]), variable) ||
      update.kind != Node::Kind::Operator || (update.text != "plus" && update.text != "minus") ||
      !is_variable(update.children[0]) || touches(names_in(update.children[1]), variable)) {
    return std::nullopt;
  }
  // Evaluating the step here would be one call too many.
  if (calls_with_state(frame, update)) return std::nullopt;
  const Values parts = {evaluate(frame, test.children[side]), evaluate(frame, test.children[1 - side]),
                        evaluate(frame, update.children[1])};
  for (const Tensor& part : parts) {
    if (!part.is_scalar() || part.kind != Class{}) return std::nullopt;
    if (part.effort.reads > 0 && frame.target.is_program()) frame.target.try_to_make_static(part.at({}).real);
  }
  const int64_t step =
      parts[2].at({}).whole().value_or(0).constant().value_or(0) * (update.text == "plus" ? 1 : -1);
  const bool rises = (test.text[0] == 'l') == (side == 0);
  const Scalar limit = parts[1].at({});
  if (!parts[0].at({}).whole() || !limit.ratio || step == 0 || (step > 0) != rises) return std::nullopt;
  const bool is_strict = test.text[1] == 't';
  const Index last =
      *rounded(rises == is_strict ? Op::Ceil : Op::Floor, limit).whole() + (is_strict ? (rises ? -1 : 1) : 0);
  return Progression{*parts[0].at({}).whole(), step, last};
}

// Whether the loop runs once more.
Condition next_test(OpenLoop& loop) {
  CallFrame& frame = loop.frame;
  const Condition is_running = loop.goes_on();
  return is_running.constant() == true ? evaluate_condition(frame, loop.command.value, true) : is_running;
}

// Runs "while t < stop, ...; t = t + dt; end" on constants, to count its iterations. It emits nothing.
std::optional<int64_t> simulated_count(OpenLoop& loop) {
  CallFrame& frame = loop.frame;
  Names names = names_in(loop.command.value);
  names.insert(loop.command.stop_flags.begin(), loop.command.stop_flags.end());
  const std::optional<Block> slice = slice_of(loop.command.body, names);
  if (!slice) return std::nullopt;
  const Locals before = frame.scope.locals;
  const Scope::Homes homes = frame.scope.homes;
  const Target::Action undo = frame.target.checkpoint();
  std::optional<int64_t> count;
  for (int64_t done = 0; done < kMostSimulatedIterations; ++done) {
    const Condition test = next_test(loop);
    if (test.constant() == false) count = done;
    if (test.constant() != true) break;
    execute(frame, *slice);
  }
  undo();
  frame.scope.locals = before;
  frame.scope.homes = homes;
  return count;
}

void unroll_while(OpenLoop& loop) {
  CallFrame& frame = loop.frame;
  for (int64_t done = 0; done < limits::kMatlabUnrolledIterations; ++done) {
    const Condition test = next_test(loop);
    frame.target.here = loop.location;
    if (!test.constant()) {
      frame.target.try_to_make_static(test.expr());
      // This ends in a refusal. The first test may involve only sizes, so the second is lowered too: it shows
      // whether the message should blame the data.
      execute(frame, loop.command.body);
      const Condition both = test && next_test(loop);
      frame.target.here = loop.location;
      frame.target.not_static(both.constant() ? test.expr() : both.expr(),
                              "the condition of this while loop");
    }
    if (test.constant() == false) return;
    execute(frame, loop.command.body);
  }
  throw NotStatic(
      "not-affine", loop.location,
      fmt::format("this while loop has not ended after {} iterations", limits::kMatlabUnrolledIterations),
      "Write it as a for loop.");
}

}  // namespace

void lower_while(OpenLoop& loop) {
  CallFrame& frame = loop.frame;
  const auto is_list = [&](const std::string& name) {
    const Local* local = frame.scope.find(name);
    return local && is_cell(local->value) && names_in(loop.command.value).contains(name);
  };
  if (loop.picks_members() || std::ranges::any_of(loop.command.assigned, is_list)) return unroll_while(loop);
  if (!frame.target.is_program() && !frame.target.has_regions()) return lower_body_once(loop, std::nullopt);
  std::string variable;
  const Target::Action undo = frame.target.checkpoint();
  const std::optional<Progression> range = counting_range(loop, variable);
  if (frame.target.has_regions() &&
      (!range || !range->first.is_static() || !range->last.is_static() || !loop.command.stop_flags.empty() ||
       calls_with_state(frame, loop.command.value))) {
    // counting_range has evaluated the test and the step, which may have emitted calls and checks.
    undo();
    return frame.session.decisions.unrolled.contains(&loop.command) ? unroll_while(loop)
                                                                    : lower_body_once(loop, std::nullopt);
  }
  const std::optional<int64_t> count = range ? std::nullopt : simulated_count(loop);
  frame.target.here = loop.location;
  loop.counter_name = range ? variable : "pass";
  if (range) loop.counting_variable = variable;
  if (range || count) return run_range(loop, range ? *range : Progression{1, 1, *count});
  unroll_while(loop);
}

}  // namespace kpnc::matlab
