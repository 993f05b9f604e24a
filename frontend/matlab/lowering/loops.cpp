// What for and while loops run over, and whether they stay loops.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/loop_lowering.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/targets/region_target.hpp"
#include "frontend/matlab/targets/step_target.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

constexpr int64_t kMostSimulatedIterations = 100'000;

// The statements that assign the names, and those that they depend on. Nothing if one of them is a loop or
// assigns elements.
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

}  // namespace

void lower_loop(Lowering& lowering, const Command& loop) { LoopLowering(lowering, loop).lower(); }

LoopLowering::LoopLowering(Lowering& lowering, const Command& loop)
    : lowering_(lowering),
      loop_(loop),
      target_(lowering.target_),
      scope_(lowering.scope_),
      location_(target_.here) {
  for (const std::string& name : loop.assigned) {
    if (touches(loop.carried, name) || loop.live_after.contains(name)) wanted_.insert(name);
  }
}

void LoopLowering::lower() {
  const Names outer_flags = lowering_.stop_flags_;
  lowering_.stop_flags_.insert(loop_.stop_flags.begin(), loop_.stop_flags.end());
  if (loop_.kind == Command::Kind::For) {
    lower_for();
  } else {
    lower_while();
  }
  lowering_.stop_flags_ = outer_flags;
}

Names LoopLowering::subscripts_in_body(bool in_branches) const {
  const auto is_array = [&](const std::string& name) {
    const Local* local = scope_.find(name);
    return local ? local->value.has_elements() : loop_.assigned.contains(name);
  };
  return names_in_subscripts(loop_.body, is_array, in_branches);
}

bool LoopLowering::picks_members() const {
  return matlab::picks_members(loop_, [&](const std::string& name) {
    const Local* local = scope_.find(name);
    return local && local->value.container;
  });
}

// The columns one after the other, without a loop.
void LoopLowering::run_each(const Tensor& values) {
  const Shape shape = constant_shape(target_, folded(values.shape, 2),
                                     "the length of this loop, which chooses among cells or fields,");
  if (shape[1].most() > limits::kMatlabUnrolledIterations) {
    refuse(
        "not-constant",
        fmt::format("this loop chooses among cells or fields, and is longer than the limit of {} iterations",
                    limits::kMatlabUnrolledIterations),
        "Keep the members in the rows or pages of one array.");
  }
  const Tensor copy = with_leaves(values, [&](const Tensor& leaf) {
    return leaf.effort.reads > 0 && !leaf.progression ? target_.snapshot(leaf, counter_name_ + "_values")
                                                      : leaf;
  });
  const Tensor columns = values.container ? copy : reshaped(copy, folded(copy.shape, 2));
  value_of_ = [=, this](const Index& column) -> Tensor {
    if (!columns.container)
      return rearranged(columns, {shape[0], 1}, [column](const Subscripts& at) {
        return Subscripts{at[0], column};
      });
    return subscripted(target_, columns, {Selector(), Tensor(Scalar::counting(column))}, "");
  };
  if (count_of(shape).is(0)) scope_.assign(counter_name_, Tensor());
  for (int64_t at = 1; !shape[0].is(0) && at <= shape[1].most() && goes_on().constant() != false; ++at)
    run_iteration(at);
}

void LoopLowering::lower_for() {
  counter_name_ = loop_.targets[0].text;
  using RangeUse = Lowering::RangeUse;
  const bool is_computed_range = target_.has_regions() && is_range(loop_.value);
  const RangeUse use =
      is_computed_range && !loop_.body.empty() && subscripts_in_body(false).contains(counter_name_)
          ? RangeUse::LoopOverSubscripts
          : RangeUse::Loop;
  Tensor values =
      is_computed_range ? lowering_.evaluate_range(loop_.value, use) : lowering_.evaluate(loop_.value);
  target_.here = location_;
  if (values.container || picks_members()) return run_each(surely_set(target_, values));
  if (values.progression && values.shape.size() == 2 && values.shape[0].is(1)) {
    value_of_ = [kind = values.kind](const Index& counter) {
      return converted(Tensor(Scalar::counting(counter)), kind);
    };
    counting_variable_ = counter_name_;
    return run_range(*values.progression);
  }
  // The columns are those of this moment.
  if (values.effort.reads > 0 && !is_computed_range)
    values = target_.snapshot(values, counter_name_ + "_values");
  values = reshaped(values, folded(values.shape, 2));
  value_of_ = [values](const Index& column) {
    return rearranged(values, {values.shape[0], 1}, [column](const Subscripts& at) {
      return Subscripts{at[0], column};
    });
  };
  run_range({1, 1, Index::select((values.shape[0] <= 0).simplified(), 0, values.shape[1])});
}

Condition LoopLowering::goes_on() {
  Condition all = true;
  for (const std::string& flag : loop_.stop_flags) all = all && !is_nonzero(scope_.read(flag).at({}));
  return all.simplified();
}

void LoopLowering::take_value(const Index& counter) {
  const Tensor value = value_of_(counter);
  if (counting_variable_ == counter_name_ || !(target_.is_program() || target_.has_regions())) {
    scope_.share(counter_name_, value);
  } else {
    scope_.assign(counter_name_, value);
  }
}

void LoopLowering::run_iteration(const Index& counter) {
  const auto run_body = [&] {
    if (value_of_) take_value(counter);
    lowering_.execute(loop_.body);
  };
  lowering_.branch_and_join(goes_on(), loop_.assigned, wanted_, run_body, {});
  target_.here = location_;
}

void LoopLowering::run_range(const Progression& range) {
  Progression simple{range.first.simplified(), range.step, range.last.simplified()};
  if (auto* regions = dynamic_cast<RegionTarget*>(&target_))
    simple = {regions->held(simple.first), simple.step, regions->held(simple.last)};
  const Index count = matlab::range(simple).count();
  if (count.is(0)) {
    if (value_of_) scope_.locals[counter_name_] = {Tensor()};
    return;
  }
  Decisions& decisions = lowering_.session_.decisions;
  may_be_unrolled_ = (target_.is_program() || target_.has_regions()) && count.constant();
  if (!decisions.unrolled.contains(&loop_) || !may_be_unrolled_) return iterate(simple);
  if (*count.constant() > limits::kMatlabUnrolledIterations) {
    decisions.is_too_long_to_unroll = true;
    return iterate(simple);
  }
  lowering_.session_.note(
      "unrolled", location_,
      fmt::format("the loop at line {} is unrolled, since {}", location_.line,
                  decisions.class_hiding.contains(&loop_) ? "the class of a variable depends on the iteration"
                                                          : "it is static but not affine"));
  auto* program = dynamic_cast<ProgramTarget*>(&target_);
  const size_t before = program ? program->statement_count() : 0;
  for (int64_t at = 0; at < *count.constant() && goes_on().constant() != false; ++at) {
    run_iteration(simple.first + at * simple.step);
    // Reaching the limit takes long. Later iterations may be shorter, so half the present pace is assumed.
    if (!program || at == 0 || !loop_.stop_flags.empty()) continue;
    const size_t pace = (program->statement_count() - before) / static_cast<size_t>(at + 1);
    program->check_statement_count(pace * static_cast<size_t>(*count.constant()) / 2);
  }
}

// "while k <= n ... k = k + 1" runs over a range.
std::optional<Progression> LoopLowering::counting_range(std::string& variable) {
  const Node& test = loop_.value;
  Names names = names_in(test);
  const std::optional<Block> slice = slice_of(loop_.body, names);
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
  const Values parts = {lowering_.evaluate(test.children[side]), lowering_.evaluate(test.children[1 - side]),
                        lowering_.evaluate(update.children[1])};
  for (const Tensor& part : parts) {
    if (!part.is_scalar() || part.kind != Class{}) return std::nullopt;
    if (part.effort.reads > 0 && target_.is_program()) target_.try_to_make_static(part.at({}).real);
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

Condition LoopLowering::next_test() {
  const Condition is_running = goes_on();
  return is_running.constant() == true ? lowering_.evaluate_condition(loop_.value, true) : is_running;
}

// "while t < stop ... t = t + dt" is run here, on constants, to count its iterations.
std::optional<int64_t> LoopLowering::simulated_count() {
  Names names = names_in(loop_.value);
  names.insert(loop_.stop_flags.begin(), loop_.stop_flags.end());
  const std::optional<Block> slice = slice_of(loop_.body, names);
  if (!slice) return std::nullopt;
  const Locals before = scope_.locals;
  const Scope::Homes homes = scope_.homes;
  const Target::Action undo = target_.checkpoint();
  std::optional<int64_t> count;
  for (int64_t done = 0; done < kMostSimulatedIterations; ++done) {
    const Condition test = next_test();
    if (test.constant() == false) count = done;
    if (test.constant() != true) break;
    lowering_.execute(*slice);
  }
  undo();
  scope_.locals = before;
  scope_.homes = homes;
  return count;
}

void LoopLowering::unroll_while() {
  for (int64_t done = 0; done < limits::kMatlabUnrolledIterations; ++done) {
    const Condition test = next_test();
    target_.here = location_;
    if (!test.constant()) {
      target_.try_to_make_static(test.expr());
      // The first test may be of sizes and arguments alone, and the next show that the data decide.
      lowering_.execute(loop_.body);
      const Condition both = test && next_test();
      target_.here = location_;
      target_.not_static(both.constant() ? test.expr() : both.expr(), "the condition of this while loop");
    }
    if (test.constant() == false) return;
    lowering_.execute(loop_.body);
  }
  throw NotStatic(
      "not-affine", location_,
      fmt::format("this while loop has not ended after {} iterations", limits::kMatlabUnrolledIterations),
      "Write it as a for loop.");
}

void LoopLowering::lower_while() {
  const auto is_list = [&](const std::string& name) {
    const Local* local = scope_.find(name);
    return local && is_cell(local->value) && names_in(loop_.value).contains(name);
  };
  if (picks_members() || std::ranges::any_of(loop_.assigned, is_list)) return unroll_while();
  if (!target_.is_program() && !target_.has_regions()) return iterate(std::nullopt);
  std::string variable;
  const Target::Action undo = target_.checkpoint();
  const std::optional<Progression> range = counting_range(variable);
  if (target_.has_regions() && (!range || !range->first.is_static() || !range->last.is_static() ||
                                !loop_.stop_flags.empty() || lowering_.calls_with_state(loop_.value))) {
    // The look at its test and step may have made calls and checks.
    undo();
    return lowering_.session_.decisions.unrolled.contains(&loop_) ? unroll_while() : iterate(std::nullopt);
  }
  const std::optional<int64_t> count = range ? std::nullopt : simulated_count();
  target_.here = location_;
  counter_name_ = range ? variable : "pass";
  if (range) counting_variable_ = variable;
  if (range || count) return run_range(range ? *range : Progression{1, 1, *count});
  unroll_while();
}

}  // namespace kpnc::matlab
