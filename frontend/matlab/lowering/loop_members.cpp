// The structs, cell arrays and function handles of a loop. Each has to keep its outline from one iteration to
// the next. Where it does not, the first iteration is lowered by itself, or all of them are.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/loop_lowering.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

bool is_list(const Local* local) { return local && local->value.container && !is_one_struct(local->value); }

bool is_struct_or_void(const Local* a, const Local* b) {
  return a && b &&
         ((is_void(a->value) && is_one_struct(b->value)) || (is_one_struct(a->value) && is_void(b->value)));
}

}  // namespace

bool LoopLowering::is_read(const std::string& name) const {
  return member_of_flag(name) ||
         touches(loop_.carried, name.ends_with(kIsSetField) ? *parent_of(name) : name);
}

LoopLowering::Outcome LoopLowering::change_outline(const std::string& name, const Condition& runs) {
  const Local *start = find_in(before_, name), *end = scope_.find(name);
  const auto unroll = [&] {
    const bool can = may_be_unrolled_ || (loop_.kind == Command::Kind::While && target_.has_regions());
    if (can && lowering_.session_.decisions.unrolled.insert(&loop_).second) throw Restart{};
  };
  if (is_list(start) || is_list(end)) unroll();
  if (is_struct_or_void(start, end) && (is_peeled_ || !holds(runs))) scope_.make_optional(name);
  if (!is_peeled_) return Outcome::NeedsPeeling;
  unroll();
  const auto state = [](const Local* local) { return local ? described(local->value) : "missing"; };
  throw NotStatic("class-varies", location_,
                  state(start) == state(end)
                      ? fmt::format("the function handle '{}' changes in this loop", name)
                      : fmt::format("'{}' is {} before an iteration of this loop, and {} after it", name,
                                    state(start), state(end)),
                  "Give the loop a fixed number of iterations, or keep what changes in a numeric array.");
}

LoopLowering::Outcome LoopLowering::check_outlines(const Condition& runs) {
  Names names = concerned(wanted_, scope_.locals);
  names.merge(concerned(wanted_, before_));
  Outcome outcome = Outcome::Holds;
  for (const std::string& name : names) {
    const Local *start = find_in(before_, name), *end = scope_.find(name);
    if (covers(lowering_.dropped_, name) || (!start && !end) ||
        (value_of_ && covers(Names{counter_name_}, name)))
      continue;
    const bool start_matters = start && (is_read(name) || !holds(runs));
    const bool is_outline = (start && !start->value.has_elements()) || (end && !end->value.has_elements());
    const std::optional<std::string> parent = parent_of(name);
    const bool is_under_flag = std::ranges::any_of(
        ancestors_of(name), [&](const std::string& whole) { return scope_.is_optional(whole); });
    // Fields that only change their order.
    if (start && end && is_one_struct(start->value) && is_one_struct(end->value) &&
        covers(loop_.carried, name) &&
        !std::ranges::equal(start->value.container->fields, end->value.container->fields) &&
        std::ranges::is_permutation(start->value.container->fields, end->value.container->fields) &&
        optional_outlines_.emplace(name, Scope::joined_outline(*start, *end)).second)
      outcome = Outcome::Revised;
    if (start_matters && is_struct_or_void(start, end) && scope_.is_optional(name) && end->value.container) {
      std::erase_if(carried_, [&](const Carried& carried) { return carried.name == name; });
      if (optional_outlines_.emplace(name, *end).second) outcome = Outcome::Revised;
    } else if (start_matters &&
               (is_outline ? !end || !have_one_outline(start->value, end->value) : parent && !end)) {
      return change_outline(name, runs);
    } else if (!start && !is_under_flag && !name.starts_with(kHiddenMark)) {
      // A later iteration would see more of the whole than the first.
      const bool is_seen =
          parent ? covers(loop_.carried, *parent) : end->value.container && loop_.carried.contains(name);
      if (is_seen) return change_outline(name, runs);
    }
    if (!end) continue;
    if (!start && (is_read(name) || !holds(runs))) scope_.doubt(name);
    if (!end->value.has_elements()) {
      outlines_[name] = *end;
      if (is_under_flag && !start && optional_outlines_.emplace(name, *end).second)
        outcome = Outcome::Revised;
    } else if (std::ranges::count(carried_, name, &Carried::name) == 0) {
      carried_.push_back(carried_of(name, runs, Change::Assumed));
    }
  }
  return outcome;
}

void LoopLowering::leave_outlines(const Condition& runs) {
  for (auto [name, outline] : outlines_) {
    const Local* start = find_in(before_, name);
    outline.is_defined = start ? start->is_defined : iterations_ ? runs : true;
    // What an anonymous function has captured in the loop is gone after it.
    if (outline.value.closure && !(start && have_one_outline(start->value, outline.value)))
      outline.is_defined = false;
    const bool may_be_either =
        start && is_one_struct(start->value) && is_one_struct(outline.value) && !holds(runs);
    scope_.locals[name] = may_be_either ? Scope::joined_outline(outline, *start) : outline;
  }
}

}  // namespace kpnc::matlab
