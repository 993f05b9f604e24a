#include "frontend/matlab/lowering/loops/carried_variables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/targets/step_target.hpp"

namespace kpnc::matlab {
namespace {

// The variable's value, if it is an affine whole number.
std::optional<Index> traceable(const Local& local) {
  const Tensor& value = local.value;
  if (local.home || !value.has_elements() || !value.is_scalar() || value.effort.reads > 0)
    return std::nullopt;
  const std::optional<Index> whole = value.at({}).whole();
  return whole && whole->is_static() ? whole : std::nullopt;
}

Tensor traced_value(const Index& number, const Class& kind) {
  return kind.type == Kind::Bool ? Scalar::logical((number >= 1).simplified())
                                 : converted(Tensor(Scalar::counting(number)), kind);
}

void set_storage_type(Carried& carried, const StorageType& stored) {
  carried.is_traced = false;
  carried.stored = stored;
  if (!stored.layout.is_growable) return carried.inductions.clear();
  const Tensor before = carried.before ? carried.before->value : Tensor();
  carried.inductions.clear();
  for (size_t at = 0; at < stored.layout.shape.size(); ++at)
    carried.inductions.push_back({before.extent(at), before.extent(at), before.extent(at)});
}

Index extent_at_start(const Carried& carried, size_t dimension) {
  const Index& extent = carried.inductions[dimension].at_start;
  return extent.is_static() ? extent.simplified() : DynamicTarget::recorded_extent(*carried.home, dimension);
}

// Whether the block assigns to the variable as a list and in no other way: s(end + 1) = v, or s = [s v]. If
// the data decide its size anyway, it may also be replaced, as in s = find(v).
bool is_used_as_list(const Block& block, const std::string& name, const Shape& at_end) {
  const auto is_whole = [&](const Node& node) { return node.kind == Node::Kind::Name && node.text == name; };
  const auto is_part = [&](const Node& node) {
    return node.kind == Node::Kind::Apply && is_whole(node.children[0]);
  };
  const auto assigns = [&](const Command& command) {
    return std::ranges::any_of(command.targets, is_whole) || std::ranges::any_of(command.targets, is_part);
  };
  const auto assigns_otherwise = [&](const Command& command) {
    return std::ranges::any_of(command.targets, is_whole) && command.value.kind != Node::Kind::Matrix &&
           (names_in(command.value).contains(name) || std::ranges::all_of(at_end, &Index::is_static));
  };
  return has_command(block, assigns) && !has_command(block, assigns_otherwise);
}

// For a fi whose type changes in each iteration, as t = t + x(k) gains a bit. Unrolling is tried first.
[[noreturn]] void refuse_new_type(const OpenLoop& loop, const std::string& name, const Class& start,
                                  const Class& end) {
  Decisions& decisions = loop.frame.session.decisions;
  if (loop.may_be_unrolled && decisions.unrolled.insert(&loop.command).second) {
    decisions.class_hiding.insert(&loop.command);
    throw Restart{};
  }
  throw NotStatic(
      "class-varies", loop.location,
      fmt::format("an iteration of this loop turns '{}' from {} into {}", name, start.description(),
                  end.description()),
      fmt::format("Give it a fi type before the loop, and keep that by assigning it as {}(:) = ...", name));
}

}  // namespace

CarriedVariables::CarriedVariables(OpenLoop& loop, const LoopEntry& entry, const InductionSolver& solver)
    : loop_(loop), frame_(loop.frame), entry_(entry), solver_(solver) {
  if (frame_.target.has_regions() && solver.finds_formulas()) subscripts_ = loop.subscripts_in_body(true);
  for (const std::string& name : affected_names(loop.wanted, entry.locals)) {
    const Local* local = find_in(entry.locals, name);
    if (!local || local->value.has_elements()) all.push_back(carried_of(name, Change::Unknown));
  }
}

void CarriedVariables::add(const std::string& name) {
  if (std::ranges::count(all, name, &Carried::name) == 0) all.push_back(carried_of(name, Change::Seen));
}

Carried CarriedVariables::carried_of(const std::string& name, Change change) const {
  Carried carried{name};
  const Local* local = find_in(entry_.locals, name);
  const bool is_own_variable = loop_.value_of && name == loop_.counter_name && !loop_.is_peeled;
  if (local && local->value.has_elements() && !is_own_variable &&
      (loop_.is_read(name) || !holds(entry_.runs)))
    carried.before = *local;
  carried.is_unchanging =
      change == Change::Unknown && carried.before && !local->home && !loop_.command.assigned.contains(name);
  const bool is_wanted_static = frame_.session.decisions.traced.contains(name) ||
                                name == loop_.counting_variable || subscripts_.contains(name) ||
                                (name.starts_with(kHiddenMark) && frame_.target.is_program());
  carried.is_traced = !carried.is_unchanging && solver_.finds_formulas() && is_wanted_static &&
                      (!carried.before || traceable(*local));
  if (carried.is_traced) {
    const Index before = carried.before ? *traceable(*local) : 0;
    carried.inductions = {{before, before, before}};
  }
  return carried;
}

void CarriedVariables::enter_loop(Carried& carried) {
  if (!carried.before) frame_.scope.locals.erase(carried.name);
  if (carried.is_traced || carried.is_unchanging) return;
  if (carried.before && !carried.stored)
    set_storage_type(
        carried, {natural_layout(frame_.target, *carried.before), carried.before->value.has_uncertain_class});
  carried.home.reset();
  if (!carried.stored) return;
  carried.home = frame_.scope.home_for(carried.name, carried.stored->layout);
  if (carried.before || carried.stored->layout.is_growable) frame_.scope.move_to(carried.name, *carried.home);
}

void CarriedVariables::start_iteration(const Carried& carried, const Condition& is_later) {
  const Condition is_defined = carried.before || !is_later.is_static() ? true : is_later;
  if (carried.is_traced) {
    const std::optional<Local>& known = carried.before ? carried.before : carried.at_end;
    if (known && loop_.is_read(carried.name)) {
      frame_.scope.locals[carried.name] = {
          traced_value(carried.inductions[0].at_start, known->value.kind), {}, is_defined};
    }
  } else if (carried.stored) {
    const Storage& home = *carried.home;
    Shape shape = home.layout.shape;
    for (size_t at = 0; at < carried.inductions.size(); ++at) shape[at] = extent_at_start(carried, at);
    frame_.scope.locals[carried.name] = {contents(*carried.stored, shape), home, is_defined};
    if (carried.probe == Carried::Probe::Now)
      frame_.scope.locals[carried.name].value.uniform = carried.before->value.uniform;
  }
}

GuessOutcome CarriedVariables::end_iteration(Carried& carried) {
  if (carried.is_unchanging) {
    const Local* end = frame_.scope.find(carried.name);
    if (end && !end->home && end->value.is_same_as(carried.before->value)) return GuessOutcome::Holds;
    carried = carried_of(carried.name, Change::Seen);
    return GuessOutcome::Revised;
  }
  const std::string& name = carried.name;
  const bool was_known = carried.at_end.has_value();
  const bool is_needed = loop_.is_read(name);
  // A variable that the body clears is [] in the next iteration.
  if (carried.before && !frame_.scope.find(name)) frame_.scope.locals[name] = {};
  if (!frame_.scope.find(name) || !frame_.scope.find(name)->value.has_elements()) return GuessOutcome::Holds;
  const Local end = *frame_.scope.find(name);
  carried.at_end = end;
  if (carried.is_traced) {
    if (!traceable(end) || (carried.before && carried.before->value.kind != end.value.kind)) {
      carried.is_traced = false;
      carried.inductions.clear();
      return GuessOutcome::Revised;
    }
    carried.inductions[0].at_end = *traceable(end);
    return carried.before || was_known || !is_needed ? GuessOutcome::Holds : GuessOutcome::Revised;
  }
  const bool is_mixed = end.value.has_uncertain_class && end.value.kind.type == Kind::F64;
  if (is_mixed && carried.probe == Carried::Probe::NotYet && carried.before &&
      carried.before->value.uniform) {
    carried.probe = Carried::Probe::Now;
    return GuessOutcome::Revised;
  }
  const bool was_probed = carried.probe == Carried::Probe::Now;
  if (was_probed) carried.probe = Carried::Probe::Done;
  return std::max(keep_stored(carried, end), was_probed ? GuessOutcome::Revised : GuessOutcome::Holds);
}

GuessOutcome CarriedVariables::keep_stored(Carried& carried, const Local& end) {
  const std::string& name = carried.name;
  const bool is_needed = loop_.is_read(name);
  const bool was_stored = carried.stored.has_value();
  StorageType stored{natural_layout(frame_.target, end), end.value.has_uncertain_class};
  if (was_stored) {
    const Layout& layout = carried.stored->layout;
    // At the start of an iteration, the home holds the value from before the loop or from an earlier end.
    Local start{contents(*carried.stored, layout.shape), Storage{layout}};
    if (!carried.before || is_void(carried.before->value)) start.value.kind = end.value.kind;
    if (carried.before && carried.before->value.kind == layout.kind)
      start.value.uniform = carried.before->value.uniform;
    start.value.kind.is_complex |= layout.kind.is_complex;
    const bool keeps_shape = !layout.is_growable && holds(have_same_shape(layout.shape, end.value.shape));
    if (!have_common_type(start.value, end.value)) {
      if (!loop_.is_peeled) return GuessOutcome::NeedsPeeling;
      refuse_new_type(loop_, name, start.value.kind, end.value.kind);
    }
    stored = common_storage_type(frame_.target, name, start, end,
                                 keeps_shape ? std::optional(layout.shape) : std::nullopt);
    // Peeling needs a first iteration, and data may skip the loop. A list of one element does without it.
    const bool is_list =
        !entry_.runs.is_static() && is_used_as_list(loop_.command.body, name, end.value.shape);
    const bool is_expanded = !keeps_shape && carried.before && carried.before->value.is_scalar() &&
                             !end.value.is_scalar() && !is_list;
    const bool loses_class =
        stored.has_uncertain_class && stored.layout.kind.type != end.value.kind.type && !end.value.uniform;
    if (!loop_.is_peeled && is_needed && (is_expanded || loses_class)) return GuessOutcome::NeedsPeeling;
    // In a firing, arrays have fixed room. One that outgrows it again gets the default capacity at once, or
    // each attempt would add only one element.
    for (size_t at = 0; layout.is_growable && !frame_.target.is_program() && at < layout.shape.size(); ++at) {
      Index& room = stored.layout.shape[at];
      if (room.most() > std::max<int64_t>(layout.shape[at].most(), 1))
        room = max(room, StepTarget::kDefaultCapacity);
    }
  }
  if (!was_stored || !is_same_layout(stored.layout, carried.stored->layout) ||
      stored.has_uncertain_class != carried.stored->has_uncertain_class) {
    set_storage_type(carried, stored);
    if (was_stored || is_needed || stored.layout.is_growable) return GuessOutcome::Revised;
    carried.home = frame_.scope.home_for(name, stored.layout);
  }
  frame_.scope.move_to(name, *carried.home);
  for (size_t at = 0; at < carried.inductions.size(); ++at)
    carried.inductions[at].at_end = frame_.scope.find(name)->value.extent(at);
  return GuessOutcome::Holds;
}

void CarriedVariables::leave_loop(const Carried& carried) {
  if (!carried.at_end) {
    if (carried.before) frame_.scope.locals[carried.name] = *carried.before;
    return;
  }

  const Condition is_defined = !solver_.iterations() ? true
                               : carried.before      ? carried.before->is_defined || entry_.runs
                                                     : entry_.runs;
  std::vector<Index> numbers;
  for (const InductionVariable& induction : carried.inductions) {
    // A loop that data steer is left at the start of an iteration, so the extents are those there.
    numbers.push_back(solver_.iterations() ? solver_.iterations()->after(induction.before, induction.at_end)
                                           : extent_at_start(carried, numbers.size()));
  }
  if (carried.is_traced) {
    frame_.scope.locals[carried.name] = {
        traced_value(numbers[0], carried.at_end->value.kind), {}, is_defined};
    return;
  }
  StorageType stored = *carried.stored;
  const Tensor& last = carried.at_end->value;
  // If the loop runs, the variable has the class that the body gives it. The sizes at which it does not run
  // are ruled out.
  const bool has_last_class = (stored.has_uncertain_class || last.kind.type != stored.layout.kind.type) &&
                              !last.has_uncertain_class && !is_void(last) &&
                              Index::of(entry_.runs).outside_loops();
  if (has_last_class) {
    frame_.target.require(
        entry_.runs, fmt::format("the loop does not run, which leaves '{}' another class", carried.name));
    stored.has_uncertain_class = false;
  }
  frame_.scope.locals[carried.name] = {contents(stored, numbers.empty() ? stored.layout.shape : numbers),
                                       carried.home, is_defined};
  if (last.kind.is_complex && holds(entry_.runs) && loop_.command.stop_flags.empty())
    frame_.scope.locals[carried.name].value.realness = last.realness;
  if (has_last_class && last.kind.type != stored.layout.kind.type)
    frame_.scope.assign(carried.name, converted(frame_.scope.read(carried.name), last.kind));
}

}  // namespace kpnc::matlab
