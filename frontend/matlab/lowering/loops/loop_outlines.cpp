#include "frontend/matlab/lowering/loops/loop_outlines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

bool is_list(const Local* local) { return local && local->value.container && !is_one_struct(local->value); }

bool is_struct_or_void(const Local* a, const Local* b) {
  return a && b &&
         ((is_void(a->value) && is_one_struct(b->value)) || (is_one_struct(a->value) && is_void(b->value)));
}

}  // namespace

void LoopOutlines::enter_loop() {
  for (const auto& [name, outline] : at_start_) frame_.scope.locals[name] = outline;
  at_end_.clear();
}

GuessOutcome LoopOutlines::change_outline(const std::string& name) {
  const Local *start = find_in(entry_.locals, name), *end = frame_.scope.find(name);
  const auto unroll = [&] {
    const bool can =
        loop_.may_be_unrolled || (loop_.command.kind == Command::Kind::While && frame_.target.has_regions());
    if (can) loop_.restart_unrolled();
  };
  if (is_list(start) || is_list(end)) unroll();
  if (is_struct_or_void(start, end) && (loop_.is_peeled || !holds(entry_.runs)))
    frame_.scope.make_optional(name);
  if (!loop_.is_peeled) return GuessOutcome::NeedsPeeling;
  unroll();
  const auto state = [](const Local* local) { return local ? described(local->value) : "missing"; };
  throw NotStatic("class-varies", loop_.location,
                  state(start) == state(end)
                      ? fmt::format("the function handle '{}' changes in this loop", name)
                      : fmt::format("'{}' is {} before an iteration of this loop, and {} after it", name,
                                    state(start), state(end)),
                  "Give the loop a fixed number of iterations, or keep what changes in a numeric array.");
}

GuessOutcome LoopOutlines::end_iteration(CarriedVariables& carried) {
  Names names = affected_names(loop_.wanted, frame_.scope.locals);
  names.merge(affected_names(loop_.wanted, entry_.locals));
  GuessOutcome outcome = GuessOutcome::Holds;
  for (const std::string& name : names) {
    const Local *start = find_in(entry_.locals, name), *end = frame_.scope.find(name);
    if (frame_.dropped.includes(name) || (!start && !end) ||
        (loop_.value_of && covers(Names{loop_.counter_name}, name)))
      continue;
    const bool start_matters = start && (loop_.is_read(name) || !holds(entry_.runs));
    const bool is_outline = (start && !start->value.has_elements()) || (end && !end->value.has_elements());
    const std::optional<std::string> parent = parent_of(name);
    const bool is_under_flag = std::ranges::any_of(
        ancestors_of(name), [&](const std::string& whole) { return frame_.scope.is_optional(whole); });
    // If only the order of the fields changes, that order is uncertain from the start.
    if (start && end && is_one_struct(start->value) && is_one_struct(end->value) &&
        covers(loop_.command.carried, name) &&
        !std::ranges::equal(start->value.container->fields, end->value.container->fields) &&
        std::ranges::is_permutation(start->value.container->fields, end->value.container->fields) &&
        at_start_.emplace(name, joined_outline(*start, *end)).second)
      outcome = GuessOutcome::Revised;
    if (start_matters && is_struct_or_void(start, end) && frame_.scope.is_optional(name) &&
        end->value.container) {
      std::erase_if(carried.all, [&](const Carried& one) { return one.name == name; });
      if (at_start_.emplace(name, *end).second) outcome = GuessOutcome::Revised;
    } else if (start_matters &&
               (is_outline ? !end || !have_one_outline(start->value, end->value) : parent && !end)) {
      return change_outline(name);
    } else if (!start && !is_under_flag && !name.starts_with(kHiddenMark)) {
      // The body adds this member, and reads the whole: the first iteration would see it without.
      const bool is_seen = parent ? covers(loop_.command.carried, *parent)
                                  : end->value.container && loop_.command.carried.contains(name);
      if (is_seen) return change_outline(name);
    }
    if (!end) continue;
    if (!start && (loop_.is_read(name) || !holds(entry_.runs))) frame_.scope.mark_maybe_missing(name);
    if (!end->value.has_elements()) {
      at_end_[name] = *end;
      if (is_under_flag && !start && at_start_.emplace(name, *end).second) outcome = GuessOutcome::Revised;
    } else {
      carried.add(name);
    }
  }
  return outcome;
}

void LoopOutlines::leave_loop(const Condition& has_run) {
  for (auto [name, outline] : at_end_) {
    const Local* start = find_in(entry_.locals, name);
    outline.is_defined = start ? start->is_defined : has_run;
    // A handle that the loop made cannot be used after it, since its captured values are gone.
    if (outline.value.closure && !(start && have_one_outline(start->value, outline.value)))
      outline.is_defined = false;
    const bool may_be_either =
        start && is_one_struct(start->value) && is_one_struct(outline.value) && !holds(entry_.runs);
    frame_.scope.locals[name] = may_be_either ? joined_outline(outline, *start) : outline;
  }
}

}  // namespace kpnc::matlab
