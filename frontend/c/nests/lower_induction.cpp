// What integers and pointers do from one iteration to the next. A probe of the loop's body suggests a closed
// form for each; the real walk then verifies it.
#include <fmt/core.h>
#include <isl/aff.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "frontend/c/nests/lowering.hpp"

namespace kpnc::c_source {
namespace {

constexpr size_t kLongestCycle = 1024;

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

// For `k = (k + 1) % 4`, `side = 1 - side` and the like.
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
  // Both a ring of consecutive values and one of evenly spaced values.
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

// The iterations that have so many before them, modulo the period. `done` is affine.
isl::set at_turn(const Polynomial& done, size_t turn, size_t period) {
  const size_t rank = done.rank();
  return done.affine(rank)
      ->mod(static_cast<long>(period))
      .eq_set(constant_on(rank, static_cast<int64_t>(turn)));
}

// For a variable that ends each iteration as `next`, in which `parameter` stands for the counter.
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

}  // namespace

void Lowering::probe(Guess guess, const Action& action) {
  const Tracking before = tracked_;
  const isl::set where = where_;
  const bool was_probing = std::exchange(is_probing_, true);
  const Guess outer_guess = std::exchange(guess_, guess);
  in_sequence(action);
  guess_ = outer_guess;
  is_probing_ = was_probing;
  where_ = where;
  tracked_ = before;
}

Variables Lowering::carried_by(const Node& loop) const {
  Variables carried = assigned_in(loop);
  for (const Declaration* inner : declared_in(loop)) carried.erase(inner);
  return carried;
}

Lowering::Induction Lowering::find_induction(const Node& loop) {
  Unknowns unknowns;
  const Variables in_body = assigned_in(loop[1]);
  Tracking after;
  probe(Guess::NothingWraps, [&] {
    bool is_body_needed = false;
    for (const Declaration* variable : carried_by(loop)) {
      if (!tracked_.contains(variable)) continue;
      unknowns[variable] = fmt::format("?{}", ++versions_);
      track(*variable, parameter_aff(unknowns[variable]), tracked_.at(variable).targets);
      is_body_needed = is_body_needed || in_body.contains(variable);
    }
    loops_.push_back({isl::set::empty(where_.space()), data_tests_});
    if (loop.form == Form::Loop && has_effects(loop[0])) condition(loop[0]);
    if (is_body_needed) run(loop[1]);
    // Iterations that break have no successor, so they say nothing about the step.
    const isl::set going_on = where_.subtract(loops_.back().broken);
    run(loop[2]);
    if (loop.form == Form::DoLoop) condition(loop[0]);
    loops_.pop_back();
    for (const auto& [variable, name] : unknowns) {
      if (!tracked_.contains(variable) || going_on.is_empty()) continue;
      const Tracked& now = tracked_.at(variable);
      after.emplace(
          variable,
          Tracked{now.value.simplified(going_on.intersect_params(builder_.kernel().context)), now.targets});
    }
  });

  Induction induction;
  const auto is_free_of_unknowns = [&](const Polynomial& value, const Declaration* but) {
    return std::none_of(unknowns.begin(), unknowns.end(),
                        [&](const auto& one) { return one.first != but && value.involves(one.second); });
  };
  const Variables tested = mentioned_in(loop[0]);
  for (const auto& [variable, next] : after) {
    const Polynomial entry = tracked_.at(variable).value;
    if (!is_same_target(next.targets, tracked_.at(variable).targets)) continue;
    Polynomial step = next.value - parameter_aff(unknowns.at(variable));
    // An inner loop adds max(0, m). The formula for positive sizes will do, as verification rules out the
    // others.
    const isl::set positive = where_positive(reach(), builder_.kernel().parameters);
    if (!step.constant() && !positive.is_empty()) step = step.simplified(positive);
    if (is_free_of_unknowns(step, nullptr) && Polynomial(coordinate(rank() + 1, rank())).times(step)) {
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
  find_rotations(induction, after, unknowns);
  // Variables that trail the counter, as in `previous = i`, or that are set anew, as in `in = out`.
  for (const auto& [variable, next] : after) {
    if (induction.counter == nullptr || induction.forms.contains(variable) || !next.value.is_affine() ||
        !is_free_of_unknowns(next.value, induction.counter))
      continue;
    if (!is_same_target(next.targets, tracked_.at(variable).targets)) {
      if (next.targets.size() != 1 || !is_free_of_unknowns(next.value, nullptr)) continue;
      induction.later_targets[variable] = next.targets;
    }
    induction.forms[variable] =
        trailing_form(tracked_.at(variable).value, next.value, unknowns.at(induction.counter),
                      induction.forms.at(induction.counter));
  }
  return induction;
}

// As in `spare = old; old = new; new = spare`.
void Lowering::find_rotations(Induction& induction, const Tracking& after, const Unknowns& unknowns) {
  std::map<const Declaration*, const Declaration*> takes_from;
  for (const auto& [variable, next] : after) {
    for (const auto& [other, name] : unknowns) {
      if (other != variable && (next.value - parameter_aff(name)).constant() == 0 &&
          is_same_target(next.targets, tracked_.at(other).targets))
        takes_from[variable] = other;
    }
  }
  for (const auto& [variable, first] : takes_from) {
    std::vector<Tracked> turns = {tracked_.at(variable)};
    const Declaration* from = first;
    for (; from != variable && takes_from.contains(from) && turns.size() <= takes_from.size();
         from = takes_from.at(from))
      turns.push_back(tracked_.at(from));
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

void Lowering::start_iteration(const Node& loop, const Induction& induction, const Polynomial& done) {
  for (const Declaration* variable : carried_by(loop)) {
    const auto form = induction.forms.find(variable);
    std::optional<Polynomial> value = form == induction.forms.end() ? std::nullopt : form->second(done);
    if (value && (variable == induction.counter ? induction.counter_wraps : may_wrap(*variable, loop)))
      value = integers().wrapped(*variable->type.element, *value);
    Targets targets = value ? tracked_.at(variable).targets : Targets{};
    if (const auto rotation = induction.rotations.find(variable);
        value && rotation != induction.rotations.end()) {
      std::vector<std::pair<Targets, isl::set>> cases;
      for (const Tracked& turn : rotation->second)
        cases.emplace_back(turn.targets, at_turn(done, cases.size(), rotation->second.size()));
      targets = joined(cases);
    }
    if (value && induction.later_targets.contains(variable)) {
      const isl::set is_first = done.affine(rank())->eq_set(constant_on(rank(), 0));
      targets = joined({{targets, is_first}, {induction.later_targets.at(variable), is_first.complement()}});
    }
    track(*variable, value, targets);
  }
}

void Lowering::verify_iteration(const Node& loop, const Induction& induction, const Polynomial& done) {
  if (is_probing_) return;
  const Tracking actual = tracked_;
  for (const auto& [variable, form] : induction.forms) {
    if (!tracked_.contains(variable))
      track(*variable, Polynomial(0).restricted(isl::set::empty(where_.space())));
  }
  start_iteration(loop, induction, done + Polynomial(1));
  for (const auto& [variable, form] : induction.forms) {
    if (!tracked_.contains(variable)) continue;
    const Polynomial& expected = tracked_.at(variable).value;
    isl::set wrong = reach().intersect(expected.domain(rank()));
    if (actual.contains(variable)) {
      const Polynomial error = actual.at(variable).value - expected;
      if (error.constant() == 0) continue;
      const isl::pw_aff zero = constant_on(rank(), 0);
      isl::set right = extend(error.affine_term(), rank()).eq_set(zero);
      for (const std::vector<isl::pw_aff>& term : error.products())
        right = right.intersect(extend(term[0], rank()).eq_set(zero));
      wrong = wrong.subtract(right);
    }
    if (wrong.intersect_params(typed_sizes_).is_empty()) continue;
    assume_none(wrong, loop.location,
                fmt::format("{} wraps round, or does not change by the same amount in each iteration",
                            variable->name),
                "Give it a wider type, or compute it from the loop's counter.");
  }
  tracked_ = actual;
}

// From the values before the loop, and those at the end of each iteration, to the values after the loop.
// `last` maps to the last iteration, where there is one.
void Lowering::leave_loop(const Node& loop, const Tracking& at_end, const isl::pw_multi_aff& last) {
  const auto locals = usage_.loop_locals.find(&loop);
  for (const Declaration* variable : carried_by(loop)) {
    const auto entry = tracked_.extract(variable);
    const auto end = at_end.find(variable);
    if (end == at_end.end()) continue;
    if (locals != usage_.loop_locals.end() && locals->second.contains(variable) &&
        !mentioned_in(loop[0]).contains(variable))
      continue;
    Polynomial after = end->second.value.transformed(
        rank() + 1, [&](const isl::pw_aff& part) { return part.pullback(last); });
    Targets targets = end->second.targets;
    if (targets.size() > 1) {
      for (auto& [storage, iterations] : targets) iterations = extend(iterations, rank() + 1).preimage(last);
    }
    if (entry) {
      after = after.joined(entry.mapped().value.restricted(last.domain().complement()));
      targets = joined({{targets, last.domain()}, {entry.mapped().targets, last.domain().complement()}});
    }
    track(*variable, after.simplified(reach()), targets);
  }
}

}  // namespace kpnc::c_source
