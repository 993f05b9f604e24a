// Statements, branches, and the order of side effects.
#include <fmt/core.h>

#include <utility>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/lowering.hpp"
#include "model/program/context.hpp"
#include "model/support/limits.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::c_source {

void Lowering::run(const Node& statement) { run(Pending{&statement}); }

void Lowering::run(Pending rest) {
  while (!rest.empty()) {
    const Node& node = *rest.back();
    rest.pop_back();
    if (node.form == Form::Block) {
      for (size_t child = node.children.size(); child-- > 0;) rest.push_back(node.children[child].get());
      continue;
    }
    statement_ = node.location;
    count_lowering_step(statement_);
    if (builder_.statement_count() > limits::kCStatements) {
      throw UserError("too-long", statement_,
                      "once unrolled and inlined, this kernel has more statements than the limit of " +
                          std::to_string(limits::kCStatements),
                      "Split it, or move a part into a function on scalars.");
    }
    if (node.form == Form::Break || node.form == Form::Continue || node.form == Form::Return)
      return run_jump(node);
    if (const std::optional<isl::set> some = split_for_pointers(node)) {
      // What follows comes along, since it may use what the statement declares.
      rest.push_back(&node);
      const auto go_on = [&] {
        narrow_targets();
        run(rest);
      };
      return branch(*some, go_on, go_on);
    }
    const bool may_jump =
        node.form == Form::If &&
        (leaves_by(node, Form::Break) || leaves_by(node, Form::Continue) || leaves_by(node, Form::Return));
    if (may_jump) {
      // What follows belongs to whichever branch does not jump.
      const auto go_on_from = [&](const Node& arm) {
        Pending longer = rest;
        longer.push_back(&arm);
        run(longer);
      };
      return branch(
          node[0], [&] { go_on_from(node[1]); }, [&] { go_on_from(node[2]); });
    }
    perform(node);
    flush();
  }
}

void Lowering::run_jump(const Node& jump) {
  if (jump.form == Form::Break) {
    if (data_tests_ > loops_.back().data_tests) {
      throw UserError("not-affine", jump.location,
                      "the data decide whether this break ends the loop, or its test is not affine",
                      "Let the loop run to its end, and guard its body with a flag.");
    }
    loops_.back().broken = loops_.back().broken.unite(where_).coalesce();
  }
  if (jump.form != Form::Return) return;
  if (!loops_.empty()) {
    throw UserError("not-affine", jump.location,
                    "a return within a loop makes the number of its iterations uncertain",
                    "Let the loop run to its end, and guard its body with a flag.");
  }
  const bool is_in_region = unit_.region->begin <= jump.begin && jump.end <= unit_.region->end &&
                            jump.location.file == unit_.layout.file;
  if (is_in_region && !unit_.layout.is_whole_function)
    throw UserError("scop-boundary", jump.location, "this return leaves the scop", "End the scop before it.");
  if (jump.children.empty()) return;
  if (result_ == nullptr) {
    if (jump[0].type.rank > 0 || jump[0].form == Form::Variable) refuse_unsupported(jump);
    perform(jump[0]);
  } else {
    const Number returned = value(jump[0]);
    store(place_of(*result_, jump.location), returned, jump.location);
  }
  flush();
}

// Runs a statement, or an expression whose value is not wanted.
void Lowering::perform(const Node& node) {
  const auto nothing = [] {};
  switch (node.form) {
    case Form::Block: return in_sequence([&] { run(node); });
    case Form::Declare:
      if (node.variable->lifetime == Lifetime::Static &&
          (node.variable->is_pointer || !node.variable->is_const)) {
        throw UserError(
            "global-state", node.location,
            fmt::format("{} is static, and keeps its value from call to call", node.variable->name));
      }
      boundary_.check_stays_inside(node);
      if (constant_table(*node.variable).empty()) declare(*node.variable);
      return;
    case Form::If:
    case Form::Conditional:
      return branch(
          node[0], [&] { run(node[1]); }, [&] { run(node[2]); });
    case Form::And:
      return branch(
          node[0], [&] { run(node[1]); }, nothing);
    case Form::Or: return branch(node[0], nothing, [&] { run(node[1]); });
    case Form::Loop:
    case Form::DoLoop: return run_loop(node);
    case Form::Comma: in_sequence([&] { perform(node[0]); }); return perform(node[1]);
    case Form::Cast: return perform(node[0]);
    case Form::Variable: return;
    case Form::Call: call(node); return;
    case Form::Library: call_library(node); return;
    default: break;
  }
  if (node.type.rank > 0) {
    pointer(node);
  } else {
    value(node);
  }
}

// All the assignments of an expression happen in one firing, after its reads. C allows that unless a
// sequence point lies between them, and those start a firing of their own through in_sequence.
void Lowering::flush() {
  const Effects effects = std::exchange(effects_, {});
  if (is_probing_ || effects.assignments.empty()) return;
  builder_.emit(effects.assignments, {}, statement_);
}

// Completes the action before the rest of the present expression.
void Lowering::in_sequence(const Action& action) {
  const Effects outer = std::exchange(effects_, {});
  const Location statement = statement_;
  action();
  flush();
  effects_ = outer;
  statement_ = statement;
}

// For a part of an expression that only some iterations evaluate.
void Lowering::within(const isl::set& iterations, const Action& action) {
  const isl::set outer = std::exchange(where_, where_.intersect(iterations).coalesce());
  action();
  where_ = outer;
}

void Lowering::branch(const isl::set& holds, const Action& then, const Action& otherwise) {
  const isl::set all = reach();
  if (all.is_subset(holds)) return then();
  if (all.is_disjoint(holds)) return otherwise();
  const isl::set fails = where_.subtract(holds).coalesce();
  const Tracking before = tracked_;
  if (!is_probing_) builder_.open_if(holds);
  within(holds, then);
  const Tracking after_then = std::exchange(tracked_, before);
  if (!is_probing_) builder_.open_else();
  within(fails, otherwise);
  if (!is_probing_) builder_.close_if();

  for (auto& [variable, now] : tracked_) {
    const auto other = after_then.find(variable);
    if (other != after_then.end() && other->second.version == now.version) continue;
    now = {now.value.restricted(fails), now.targets, ++versions_};
  }
  for (const auto& [variable, other] : after_then) {
    const auto [now, is_new] =
        tracked_.try_emplace(variable, Tracked{other.value.restricted(holds), other.targets, ++versions_});
    if (is_new || now->second.version == other.version) continue;
    now->second.value = now->second.value.joined(other.value.restricted(holds)).simplified(reach());
    now->second.targets = joined({{other.targets, holds}, {now->second.targets, fails}});
  }
}

void Lowering::branch(const Node& test, const Action& then, const Action& otherwise) {
  in_sequence([&] {
    Condition decided = condition(test);
    const bool is_static = reach().intersect(decided.may_hold).is_disjoint(decided.may_fail);
    if (!is_static && !effects_.assignments.empty()) {
      const Declaration& outcome = temporary("test", Kind::Bool, test.location);
      store(place_of(outcome, test.location), {decided.truth}, test.location);
      decided.truth = load(outcome, test.location).expr;
    }
    flush();
    if (is_static) return branch(decided.may_hold, then, otherwise);
    branch_on_data(decided, test.location, then, otherwise);
  });
}

void Lowering::branch_on_data(const Condition& test, const Location& location, const Action& then,
                              const Action& otherwise) {
  const Tracking before = tracked_;
  ++data_tests_;
  if (!is_probing_) builder_.open_if(test.truth, location);
  // In `i > 0 && a[i - 1] > 0`, the counters' part keeps the branch's accesses in their arrays.
  branch(test.may_hold, then, [] {});
  const Tracking after_then = std::exchange(tracked_, before);
  if (!is_probing_) builder_.open_else();
  branch(test.may_fail, otherwise, [] {});
  if (!is_probing_) builder_.close_if();
  --data_tests_;
  std::erase_if(tracked_, [&](const auto& entry) {
    const auto other = after_then.find(entry.first);
    if (other == after_then.end()) return true;
    return other->second.version != entry.second.version &&
           !(is_same_target(other->second.targets, entry.second.targets) &&
             integers().is_zero(other->second.value - entry.second.value));
  });
}

// Rules out the sizes at which the Program would be wrong. If that leaves none, the kernel is not static.
void Lowering::assume_none(const isl::set& wrong, const Location& location, const std::string& cause,
                           const std::string& way_out) {
  try {
    assume_no_fault(wrong, location, cause, way_out);
  } catch (const ProvenFault& refusal) {
    throw UserError(refusal);
  }
}

void Lowering::assume_no_fault(const isl::set& faulty, const Location& location, const std::string& cause,
                               const std::string& way_out) {
  if (is_probing_) return;
  exclude_fault(builder_.kernel(), faulty, location, [&](const Sample&) { return Fault{cause, way_out}; });
}

}  // namespace kpnc::c_source
