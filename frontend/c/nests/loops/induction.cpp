#include "frontend/c/nests/loops/induction.hpp"

#include <fmt/core.h>
#include <isl/aff.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "frontend/c/nests/expressions.hpp"
#include "frontend/c/nests/statements.hpp"

namespace kpnc::c_source {
namespace {

constexpr size_t kLongestCycle = 1024;

// For each carried variable, the isl parameter that stands for its value at the start of an iteration.
using Unknowns = std::map<const Declaration*, std::string, InSourceOrder>;

// The function with a parameter replaced by a function of the same counters.
isl::pw_aff substituted(const isl::pw_aff& function, const std::string& parameter, const isl::pw_aff& value,
                        size_t rank) {
  const isl::pw_aff whole = extend(function, rank);
  const int at = isl_pw_aff_find_dim_by_name(whole.get(), isl_dim_param, parameter.c_str());
  if (at < 0) return whole;
  const isl::pw_aff unbound = own(isl_pw_aff_move_dims(whole.copy(), isl_dim_in, static_cast<unsigned>(rank),
                                                       isl_dim_param, static_cast<unsigned>(at), 1));
  std::vector<isl::pw_aff> parts;
  for (size_t counter = 0; counter < rank; ++counter) parts.emplace_back(coordinate(rank, counter));
  parts.push_back(value);
  return unbound.pullback(tuple_of(tuple_space(rank).universe_set(), parts));
}

Polynomial without_unused_parameters(const Polynomial& value) {
  return value.transformed(
      value.rank(), [](const isl::pw_aff& part) { return own(isl_pw_aff_drop_unused_params(part.copy())); });
}

isl::set where_positive(isl::set set, const std::vector<std::string>& sizes) {
  for (const std::string& size : sizes)
    set = set.intersect_params(parameter_aff(size).gt_set(constant_aff(0)));
  return set;
}

struct Cycle {
  int64_t lowest, start, step, length;  // Value t is lowest + (start + step * t) mod length.
};

// Follows `next` from `entry` until that value returns, as for `k = (k + 1) % 4` or `side = 1 - side`.
std::optional<Cycle> find_cycle(const Polynomial& next, const std::string& parameter, int64_t entry) {
  const std::optional<isl::pw_aff> function = next.size();
  if (!function || parameter_names(function->domain()) != std::vector{parameter}) return std::nullopt;
  std::vector<int64_t> orbit = {entry};
  do {
    const isl::set after = fix_parameters(function->as_set(), {{parameter, orbit.back()}});
    if (after.is_empty() || orbit.size() > kLongestCycle) return std::nullopt;
    const isl::val value = least_of(after, 0);
    if (value.abs().gt(INT32_MAX)) return std::nullopt;
    orbit.push_back(to_int(value));
  } while (orbit.back() != entry);
  const auto [lowest, highest] = std::minmax_element(orbit.begin(), orbit.end());
  const int64_t distance = orbit[1] - entry;
  int64_t spacing = 0;
  for (const int64_t value : orbit) spacing = std::gcd(spacing, value - entry);
  // The ring may have consecutive values, or evenly spaced ones such as 0, 4, 8, 12.
  for (const int64_t length : {*highest - *lowest + 1, *highest - *lowest + spacing}) {
    if (length == 0) continue;
    const Cycle cycle{*lowest, entry - *lowest, (distance + length) % length, length};
    int64_t done = 0;
    if (std::all_of(orbit.begin(), orbit.end(), [&](int64_t value) {
          return value == cycle.lowest + (cycle.start + cycle.step * done++) % length;
        }))
      return cycle;
  }
  return std::nullopt;
}

auto cyclic_form(const Cycle& cycle) {
  return [cycle](const Polynomial& done) -> std::optional<Polynomial> {
    const std::optional<isl::pw_aff> count = done.affine(done.rank());
    if (!count) return std::nullopt;
    return count->scale(cycle.step).add_constant(cycle.start).mod(cycle.length).add_constant(cycle.lowest);
  };
}

// The iterations in which done % period == turn. `done` is affine.
isl::set at_turn(const Polynomial& done, size_t turn, size_t period) {
  const size_t rank = done.rank();
  return done.affine(rank)
      ->mod(static_cast<long>(period))
      .eq_set(constant_on(rank, static_cast<int64_t>(turn)));
}

// For `previous = i` and the like. The variable is `entry` in the first iteration. Later it is `next`, with
// the counter of the iteration before in place of `parameter`.
auto trailing_form(const Polynomial& entry, const Polynomial& next, const std::string& parameter,
                   const std::function<std::optional<Polynomial>(const Polynomial&)>& counter) {
  return [=](const Polynomial& done) -> std::optional<Polynomial> {
    const size_t rank = done.rank();
    const std::optional<Polynomial> before = counter(done - Polynomial(1));
    if (!done.is_affine() || !before || !before->is_affine()) return std::nullopt;
    const isl::set is_first = done.affine(rank)->eq_set(constant_on(rank, 0));
    const Polynomial later =
        without_unused_parameters(substituted(next.affine_term(), parameter, *before->affine(rank), rank));
    return entry.restricted(is_first).joined(later.restricted(is_first.complement()));
  };
}

// A dry run of one iteration. It fills in the unknowns, and returns the values at the end in terms of them.
Tracking values_after_iteration(NestWalk& walk, const Node& loop, Unknowns& unknowns) {
  const Variables in_body = assigned_in(loop[1]);
  Tracking after;
  dry_run(walk, Guess::NothingWraps, [&] {
    bool is_body_needed = false;
    for (const Declaration* variable : carried_by(loop)) {
      if (!walk.tracker.contains(variable)) continue;
      unknowns[variable] = walk.tracker.new_parameter();
      walk.tracker.track(*variable, parameter_aff(unknowns[variable]), walk.tracker.at(variable).targets);
      is_body_needed = is_body_needed || in_body.contains(variable);
    }
    open_loop_body(walk);
    if (loop.form == Form::Loop && has_effects(loop[0])) lower_condition(walk, loop[0]);
    if (is_body_needed) lower_statement(walk, loop[1]);
    // Iterations that break have no successor, so they say nothing about the step.
    const isl::set going_on = walk.iterations.where().subtract(walk.loops.back().broken);
    lower_statement(walk, loop[2]);
    if (loop.form == Form::DoLoop) lower_condition(walk, loop[0]);
    walk.loops.pop_back();
    for (const auto& [variable, name] : unknowns) {
      if (!walk.tracker.contains(variable) || going_on.is_empty()) continue;
      const Tracked& now = walk.tracker.at(variable);
      after.emplace(variable,
                    Tracked{now.value.simplified(going_on.intersect_params(walk.builder.kernel().context)),
                            now.targets});
    }
  });
  return after;
}

// Variables that pass their values round, as in `spare = old; old = new; new = spare`.
void find_rotations(NestWalk& walk, Induction& induction, const Tracking& after, const Unknowns& unknowns) {
  std::map<const Declaration*, const Declaration*> takes_from;
  for (const auto& [variable, next] : after) {
    for (const auto& [other, name] : unknowns) {
      if (other != variable && (next.value - parameter_aff(name)).constant() == 0 &&
          is_same_target(next.targets, walk.tracker.at(other).targets))
        takes_from[variable] = other;
    }
  }
  for (const auto& [variable, first] : takes_from) {
    std::vector<Tracked> turns = {walk.tracker.at(variable)};
    const Declaration* from = first;
    for (; from != variable && takes_from.contains(from) && turns.size() <= takes_from.size();
         from = takes_from.at(from))
      turns.push_back(walk.tracker.at(from));
    if (from != variable) continue;
    induction.rotations[variable] = turns;
    induction.forms[variable] = [turns](const Polynomial& done) {
      std::optional<Polynomial> value;
      for (size_t at = 0; done.is_affine() && at < turns.size(); ++at) {
        const Polynomial one = turns[at].value.restricted(at_turn(done, at, turns.size()));
        value = value ? value->joined(one) : one;
      }
      const auto is_first = [&](const Tracked& turn) {
        return (turn.value - turns[0].value).constant() == 0;
      };
      return value && std::all_of(turns.begin(), turns.end(), is_first) ? turns[0].value : value;
    };
  }
}

}  // namespace

Variables carried_by(const Node& loop) {
  Variables carried = assigned_in(loop);
  for (const Declaration* inner : declared_in(loop)) carried.erase(inner);
  return carried;
}

Induction find_induction(NestWalk& walk, const Node& loop) {
  Unknowns unknowns;
  const size_t outer_storages = walk.storages.all().size();
  const Tracking after = values_after_iteration(walk, loop, unknowns);
  const Variables in_body = assigned_in(loop[1]);
  Induction induction;
  const auto is_free_of_unknowns = [&](const Polynomial& value, const Declaration* but) {
    return std::none_of(unknowns.begin(), unknowns.end(),
                        [&](const auto& one) { return one.first != but && value.involves(one.second); });
  };
  const Variables tested = mentioned_in(loop[0]);
  for (const auto& [variable, next] : after) {
    const Polynomial entry = walk.tracker.at(variable).value;
    if (!is_same_target(next.targets, walk.tracker.at(variable).targets)) continue;
    Polynomial step = next.value - parameter_aff(unknowns.at(variable));
    // A k++ in an inner loop of m iterations gives a step of max(0, m). Plain m will do, since
    // verify_iteration rules out the sizes at which that is wrong.
    const isl::set positive = where_positive(walk.iterations.reach(), walk.builder.kernel().parameters);
    if (!step.constant() && !positive.is_empty()) step = step.simplified(positive);
    if (is_free_of_unknowns(step, nullptr) &&
        Polynomial(coordinate(walk.iterations.rank() + 1, walk.iterations.rank())).times(step)) {
      step = without_unused_parameters(step);
      induction.forms[variable] = [entry, step](const Polynomial& done) {
        const std::optional<Polynomial> advance = done.times(step);
        return advance ? std::optional(entry + *advance) : std::nullopt;
      };
      if (!step.constant()) induction.stepped_by_sizes.insert(variable);
      const auto merit = [&](const Declaration* one) {
        const bool is_wide = one->type.rank > 0 || one->type.element->bits() >= 32;
        return std::tuple(tested.contains(one), is_wide, !in_body.contains(one));
      };
      if (step.constant().value_or(0) == 0 ||
          (induction.counter != nullptr && merit(variable) <= merit(induction.counter)))
        continue;
      induction.counter = variable;
      induction.step = *step.constant();
    } else if (const auto cycle = entry.constant()
                                      ? find_cycle(next.value, unknowns.at(variable), *entry.constant())
                                      : std::nullopt) {
      induction.forms[variable] = cyclic_form(*cycle);
    }
  }
  find_rotations(walk, induction, after, unknowns);
  // Variables that trail the counter, as in `previous = i`, or that are set anew, as in `in = out`.
  for (const auto& [variable, next] : after) {
    if (induction.counter == nullptr || induction.forms.contains(variable) || !next.value.is_affine() ||
        !is_free_of_unknowns(next.value, induction.counter))
      continue;
    if (!is_same_target(next.targets, walk.tracker.at(variable).targets)) {
      if (next.targets.size() != 1 || !is_free_of_unknowns(next.value, nullptr)) continue;
      // After `last = malloc(...)` in the body, each iteration has a block of its own, which one array cannot
      // hold.
      if (next.targets.begin()->first >= outer_storages) continue;
      induction.later_targets[variable] = next.targets;
    }
    induction.forms[variable] =
        trailing_form(walk.tracker.at(variable).value, next.value, unknowns.at(induction.counter),
                      induction.forms.at(induction.counter));
  }
  return induction;
}

void start_iteration(NestWalk& walk, const Node& loop, const Induction& induction, const Polynomial& done) {
  for (const Declaration* variable : carried_by(loop)) {
    const auto form = induction.forms.find(variable);
    std::optional<Polynomial> value = form == induction.forms.end() ? std::nullopt : form->second(done);
    if (value && (variable == induction.counter ? induction.counter_wraps : may_wrap(*variable, loop)))
      value = walk.iterations.integers().wrapped(*variable->type.element, *value);
    Targets targets = value ? walk.tracker.at(variable).targets : Targets{};
    if (const auto rotation = induction.rotations.find(variable);
        value && rotation != induction.rotations.end()) {
      std::vector<std::pair<Targets, isl::set>> cases;
      for (const Tracked& turn : rotation->second)
        cases.emplace_back(turn.targets, at_turn(done, cases.size(), rotation->second.size()));
      targets = walk.tracker.joined(cases);
    }
    if (value && induction.later_targets.contains(variable)) {
      const isl::set is_first =
          done.affine(walk.iterations.rank())->eq_set(constant_on(walk.iterations.rank(), 0));
      targets = walk.tracker.joined(
          {{targets, is_first}, {induction.later_targets.at(variable), is_first.complement()}});
    }
    walk.tracker.track(*variable, value, targets);
  }
}

void verify_iteration(NestWalk& walk, const Node& loop, const Induction& induction, const Polynomial& done) {
  if (walk.iterations.is_dry_run()) return;
  const Tracking actual = walk.tracker.all();
  for (const auto& [variable, form] : induction.forms) {
    if (!walk.tracker.contains(variable))
      walk.tracker.track(*variable, Polynomial(0).restricted(walk.iterations.none()));
  }
  start_iteration(walk, loop, induction, done + Polynomial(1));
  for (const auto& [variable, form] : induction.forms) {
    if (!walk.tracker.contains(variable)) continue;
    const Polynomial& expected = walk.tracker.at(variable).value;
    isl::set wrong = walk.iterations.reach().intersect(expected.domain(walk.iterations.rank()));
    if (actual.contains(variable)) {
      const Polynomial error = actual.at(variable).value - expected;
      if (error.constant() == 0) continue;
      const isl::pw_aff zero = constant_on(walk.iterations.rank(), 0);
      isl::set right = extend(error.affine_term(), walk.iterations.rank()).eq_set(zero);
      for (const std::vector<isl::pw_aff>& term : error.products())
        right = right.intersect(extend(term[0], walk.iterations.rank()).eq_set(zero));
      wrong = wrong.subtract(right);
    }
    if (wrong.intersect_params(walk.sizes_that_fit_int).is_empty()) continue;
    walk.iterations.assume_none(
        wrong, loop.location,
        fmt::format("{} wraps round, or does not change by the same amount in each iteration",
                    variable->name),
        "Give it a wider type, or compute it from the loop's counter.");
  }
  walk.tracker.restore(actual);
}

void leave_loop(NestWalk& walk, const Node& loop, const Tracking& at_end, const isl::pw_multi_aff& last) {
  const auto locals = walk.usage.loop_locals.find(&loop);
  for (const Declaration* variable : carried_by(loop)) {
    const std::optional<Tracked> entry = walk.tracker.forget(variable);
    const auto end = at_end.find(variable);
    if (end == at_end.end()) continue;
    if (locals != walk.usage.loop_locals.end() && locals->second.contains(variable) &&
        !mentioned_in(loop[0]).contains(variable))
      continue;
    Polynomial after = end->second.value.transformed(
        walk.iterations.rank() + 1, [&](const isl::pw_aff& part) { return part.pullback(last); });
    Targets targets = end->second.targets;
    if (targets.size() > 1) {
      for (auto& [storage, iterations] : targets)
        iterations = extend(iterations, walk.iterations.rank() + 1).preimage(last);
    }
    if (entry) {
      after = after.joined(entry->value.restricted(last.domain().complement()));
      targets = walk.tracker.joined({{targets, last.domain()}, {entry->targets, last.domain().complement()}});
    }
    walk.tracker.track(*variable, after.simplified(walk.iterations.reach()), targets);
  }
}

}  // namespace kpnc::c_source
