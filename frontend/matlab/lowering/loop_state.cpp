// The state of the variables at the start of each iteration. The body is lowered with a guess at it, and
// again with a better one until the state at the end of the body bears the guess out.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/lowering/loop_lowering.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/targets/step_target.hpp"

namespace kpnc::matlab {
namespace {

constexpr size_t kMostAttempts = 24;
constexpr size_t kMostGuesses = 5;
// A loop up to this long, as over a window, is worth unrolling to find a class.
constexpr int64_t kShortLoop = 15;

std::optional<Index> traceable(const Local& local) {
  const Tensor& value = local.value;
  if (local.home || !value.has_elements() || !value.is_scalar() || value.effort.reads > 0)
    return std::nullopt;
  const std::optional<Index> whole = value.at({}).whole();
  return whole && whole->is_static() ? whole : std::nullopt;
}

// Regions keep any other in a variable, which is quicker than working with its formula.
bool is_plain(const Index& number, size_t depth) {
  constexpr int kMostPieces = 6;
  return number.is_static() && static_cast<int>(number.as_function(depth).n_piece()) <= kMostPieces;
}

Tensor traced_value(const Index& number, const Class& kind) {
  return kind.type == Kind::Bool ? Scalar::logical((number >= 1).simplified())
                                 : converted(Tensor(Scalar::counting(number)), kind);
}

}  // namespace

LoopLowering::Carried LoopLowering::carried_of(const std::string& name, const Condition& runs,
                                               Change change) const {
  Carried carried{name};
  const Local* local = find_in(before_, name);
  const bool is_own_variable = value_of_ && name == counter_name_ && !is_peeled_;
  if (local && local->value.has_elements() && !is_own_variable && (is_read(name) || !holds(runs)))
    carried.before = *local;
  carried.is_steady =
      change == Change::Doubted && carried.before && !local->home && !loop_.assigned.contains(name);
  const bool is_wanted_static = lowering_.session_.decisions.traced.contains(name) ||
                                name == counting_variable_ || subscripts_.contains(name) ||
                                (name.starts_with(kHiddenMark) && target_.is_program());
  carried.is_traced =
      !carried.is_steady && follows_strands_ && is_wanted_static && (!carried.before || traceable(*local));
  if (carried.is_traced) {
    const Index before = carried.before ? *traceable(*local) : 0;
    carried.strands = {{before, before, before}};
  }
  return carried;
}

std::vector<LoopLowering::Carried> LoopLowering::find_carried(const Condition& runs) const {
  std::vector<Carried> all;
  for (const std::string& name : concerned(wanted_, before_)) {
    const Local* local = find_in(before_, name);
    if (!local || local->value.has_elements()) all.push_back(carried_of(name, runs, Change::Doubted));
  }
  return all;
}

void LoopLowering::set_form(Carried& carried, const Form& form) {
  carried.is_traced = false;
  carried.form = form;
  if (!form.layout.is_growable) return carried.strands.clear();
  const Tensor before = carried.before ? carried.before->value : Tensor();
  carried.strands.clear();
  for (size_t at = 0; at < form.layout.shape.size(); ++at)
    carried.strands.push_back({before.extent(at), before.extent(at), before.extent(at)});
}

void LoopLowering::enter(Carried& carried) {
  if (!carried.before) scope_.locals.erase(carried.name);
  if (carried.is_traced || carried.is_steady) return;
  if (carried.before && !carried.form)
    set_form(carried, {scope_.natural_layout(*carried.before), carried.before->value.has_uncertain_class});
  carried.home.reset();
  if (!carried.form) return;
  carried.home = scope_.home_for(carried.name, carried.form->layout);
  if (carried.before || carried.form->layout.is_growable) scope_.settle(carried.name, *carried.home);
}

Index LoopLowering::extent_at_start(const Carried& carried, size_t dimension) {
  const Index& extent = carried.strands[dimension].at_start;
  return extent.is_static() ? extent.simplified() : DynamicTarget::recorded_extent(*carried.home, dimension);
}

void LoopLowering::start_iteration(const Carried& carried, const Condition& is_later) {
  const Condition is_defined = carried.before || !is_later.is_static() ? true : is_later;
  if (carried.is_traced) {
    const std::optional<Local>& known = carried.before ? carried.before : carried.at_end;
    if (known && is_read(carried.name)) {
      scope_.locals[carried.name] = {
          traced_value(carried.strands[0].at_start, known->value.kind), {}, is_defined};
    }
  } else if (carried.form) {
    const Storage& home = *carried.home;
    Shape shape = home.layout.shape;
    for (size_t at = 0; at < carried.strands.size(); ++at) shape[at] = extent_at_start(carried, at);
    scope_.locals[carried.name] = {contents(*carried.form, shape), home, is_defined};
    if (carried.probe == Carried::Probe::Now)
      scope_.locals[carried.name].value.uniform = carried.before->value.uniform;
  }
}

// What an iteration leaves dropped is not known in the next one.
LoopLowering::Outcome LoopLowering::forget_dropped() {
  const Names& dropped = lowering_.dropped_;
  std::erase_if(carried_, [&](const Carried& carried) { return covers(dropped, carried.name); });
  Outcome outcome = Outcome::Holds;
  for (const std::string& name : dropped) {
    if (!dropped_at_start_.contains(name)) lowering_.sometimes_dropped_.insert(name);
    if (is_read(name) && dropped_at_start_.insert(name).second) outcome = Outcome::Revised;
  }
  return outcome;
}

LoopLowering::Outcome LoopLowering::end_iteration(Carried& carried, const Condition& runs) {
  if (carried.is_steady) {
    const Local* end = scope_.find(carried.name);
    if (end && !end->home && end->value.is_same_as(carried.before->value)) return Outcome::Holds;
    carried = carried_of(carried.name, runs, Change::Assumed);
    return Outcome::Revised;
  }
  const std::string& name = carried.name;
  const bool was_known = carried.at_end.has_value();
  const bool is_needed = is_read(name);
  // What was cleared grows again from nothing.
  if (carried.before && !scope_.find(name)) scope_.locals[name] = {};
  if (!scope_.find(name) || !scope_.find(name)->value.has_elements()) return Outcome::Holds;
  const Local end = *scope_.find(name);
  carried.at_end = end;
  if (carried.is_traced) {
    if (!traceable(end) || (carried.before && carried.before->value.kind != end.value.kind)) {
      carried.is_traced = false;
      carried.strands.clear();
      return Outcome::Revised;
    }
    carried.strands[0].at_end = *traceable(end);
    return carried.before || was_known || !is_needed ? Outcome::Holds : Outcome::Revised;
  }
  const bool is_mixed = end.value.has_uncertain_class && end.value.kind.type == Kind::F64;
  if (is_mixed && carried.probe == Carried::Probe::NotYet && carried.before &&
      carried.before->value.uniform) {
    carried.probe = Carried::Probe::Now;
    return Outcome::Revised;
  }
  const bool was_probed = carried.probe == Carried::Probe::Now;
  if (was_probed) carried.probe = Carried::Probe::Done;
  return std::max(keep_stored(carried, end), was_probed ? Outcome::Revised : Outcome::Holds);
}

// As in t = t + x(k), which adds a bit in each iteration.
void LoopLowering::refuse_new_type(const std::string& name, const Class& start, const Class& end) const {
  if (may_be_unrolled_ && lowering_.session_.decisions.unrolled.insert(&loop_).second) {
    lowering_.session_.decisions.class_hiding.insert(&loop_);
    throw Restart{};
  }
  throw NotStatic(
      "class-varies", location_,
      fmt::format("an iteration of this loop turns '{}' from {} into {}", name, start.description(),
                  end.description()),
      fmt::format("Give it a fi type before the loop, and keep that by assigning it as {}(:) = ...", name));
}

LoopLowering::Outcome LoopLowering::keep_stored(Carried& carried, const Local& end) {
  const std::string& name = carried.name;
  const bool is_needed = is_read(name);
  const bool had_form = carried.form.has_value();
  Form form{scope_.natural_layout(end), end.value.has_uncertain_class};
  if (had_form) {
    const Layout& layout = carried.form->layout;
    // What it holds at the start is what it had before the loop, or at the end of an iteration.
    Local start{contents(*carried.form, layout.shape), Storage{layout}};
    if (!carried.before || is_void(carried.before->value)) start.value.kind = end.value.kind;
    if (carried.before && carried.before->value.kind == layout.kind)
      start.value.uniform = carried.before->value.uniform;
    start.value.kind.is_complex |= layout.kind.is_complex;
    const bool keeps_shape = !layout.is_growable && holds(have_same_shape(layout.shape, end.value.shape));
    if (!have_common_type(start.value, end.value)) {
      if (!is_peeled_) return Outcome::NeedsPeeling;
      refuse_new_type(name, start.value.kind, end.value.kind);
    }
    form = scope_.common_form(name, start, end, keeps_shape ? std::optional(layout.shape) : std::nullopt);
    const bool is_expanded = !keeps_shape && carried.before && carried.before->value.is_scalar();
    const bool loses_class =
        form.has_uncertain_class && form.layout.kind.type != end.value.kind.type && !end.value.uniform;
    if (!is_peeled_ && is_needed && (is_expanded || loses_class)) return Outcome::NeedsPeeling;
    // In a function, an array that keeps outgrowing its room gets the room of one whose size is not known.
    for (size_t at = 0; layout.is_growable && !target_.is_program() && at < layout.shape.size(); ++at) {
      Index& room = form.layout.shape[at];
      if (room.most() > std::max<int64_t>(layout.shape[at].most(), 1))
        room = max(room, StepTarget::kDefaultCapacity);
    }
  }
  if (!had_form || !is_same_layout(form.layout, carried.form->layout) ||
      form.has_uncertain_class != carried.form->has_uncertain_class) {
    set_form(carried, form);
    if (had_form || is_needed || form.layout.is_growable) return Outcome::Revised;
    carried.home = scope_.home_for(name, form.layout);
  }
  scope_.settle(name, *carried.home);
  for (size_t at = 0; at < carried.strands.size(); ++at)
    carried.strands[at].at_end = scope_.find(name)->value.extent(at);
  return Outcome::Holds;
}

Lowering::StrandKey LoopLowering::key_of(const Carried& carried, size_t strand) const {
  return {&loop_, lowering_.session_.space.depth(), carried.name, strand};
}

void LoopLowering::recall_strands(Carried& carried, const Condition& is_later) {
  for (size_t at = 0; at < carried.strands.size(); ++at) {
    Strand& strand = carried.strands[at];
    if (strand.recall != Strand::Recall::NotYet) continue;
    strand.recall = Strand::Recall::Done;
    const auto change = lowering_.last_changes_.find(key_of(carried, at));
    if (change == lowering_.last_changes_.end()) continue;
    // check_strands proves the step of the induction, and this is its base.
    const auto& [amount, is_lower_bound] = change->second;
    const Index guess = is_lower_bound ? max(strand.before, amount) : strand.before + amount;
    if (!holds(is_later || equal(guess, strand.before))) continue;
    strand.at_start = guess.simplified();
    strand.recall = Strand::Recall::Now;
  }
}

void LoopLowering::remember_strands(const Carried& carried, const Condition& is_later) {
  for (size_t at = 0; at < carried.strands.size(); ++at) {
    const Strand& strand = carried.strands[at];
    if (strand.guesses == 0) continue;
    const bool is_lower_bound = strand.last_guess == Guess::Largest;
    lowering_.last_changes_[key_of(carried, at)] = {
        is_lower_bound ? Index::select(is_later, strand.at_start, 0) : strand.at_start - strand.before,
        is_lower_bound};
  }
}

// In a loop of two steps Guess::Largest is right with a piece for each, and in a nest the pieces multiply.
bool LoopLowering::restate_as_sum(Strand& strand) const {
  if (strand.last_guess != Guess::Largest) return false;
  const std::optional<Index> sum =
      iterations_->guess(Guess::Sum, strand.before, strand.at_start, strand.at_end);
  const auto pieces = [&](const Index& index) {
    return index.as_function(lowering_.session_.space.depth()).n_piece();
  };
  if (!sum || pieces(*sum) >= pieces(strand.at_start)) return false;
  strand.at_start = *sum;
  strand.last_guess = Guess::Sum;
  return true;
}

LoopLowering::Outcome LoopLowering::stop_following() {
  follows_strands_ = false;
  iterations_.reset();
  for (Carried& carried : carried_) {
    if (std::exchange(carried.is_traced, false)) carried.strands.clear();
    for (Strand& strand : carried.strands) strand.at_start = strand.before;
  }
  return Outcome::Revised;
}

LoopLowering::Outcome LoopLowering::check_strands() {
  Outcome outcome = Outcome::Holds;
  // The flags sort first, and come first: whether an iteration runs at all decides what it does to the
  // others.
  for (Carried& carried : carried_) {
    if (outcome != Outcome::Holds && !carried.name.starts_with(kHiddenMark) && !loop_.stop_flags.empty())
      break;
    for (Strand& strand : carried.strands) {
      if (!iterations_) {
        if (!strand.at_start.is_static() || holds(equal(strand.at_start, strand.at_end))) continue;
        strand.at_start = Index::at_run_time(make_leaf(Op::Variable, Kind::I64, 0));
        outcome = Outcome::Revised;
        continue;
      }
      if (target_.has_regions() &&
          !(strand.before.is_static() && is_plain(strand.at_end, lowering_.session_.space.depth())))
        return stop_following();
      if (!is_read(carried.name)) continue;
      if (iterations_->carries_over(strand.at_start, strand.at_end)) {
        if (!carried.is_traced && restate_as_sum(strand)) outcome = Outcome::Revised;
        continue;
      }
      outcome = Outcome::Revised;
      if (std::exchange(strand.recall, Strand::Recall::Done) == Strand::Recall::Now) {
        strand.at_start = strand.before;
        continue;
      }
      const bool is_monotone = !carried.is_traced || carried.name.starts_with(kHiddenMark);
      const std::vector<Guess> order = is_monotone ? std::vector{Guess::Largest, Guess::Sum, Guess::Latest}
                                                   : std::vector{Guess::Sum, Guess::Latest, Guess::Largest};
      std::optional<Index> guess;
      while (!guess && strand.guesses < kMostGuesses) {
        strand.last_guess = order[strand.guesses++ % order.size()];
        guess = iterations_->guess(strand.last_guess, strand.before, strand.at_start, strand.at_end);
      }
      if (guess) {
        strand.at_start = *guess;
      } else if (carried.is_traced) {
        carried.is_traced = false;
        carried.strands.clear();
        break;
      } else if (target_.has_regions()) {
        return stop_following();
      } else {
        if (lowering_.session_.decisions.unrolled.insert(&loop_).second) throw Restart{};
        throw NotStatic(
            "not-affine", location_,
            fmt::format("the size of '{}' is not affine in the counter of this loop", carried.name),
            lowering_.session_.space.kernel().parameters.empty()
                ? "Create it at its full size before the loop, and assign its elements."
                : "Fix the sizes with --param, or create it at its full size before the loop.");
      }
    }
  }
  return outcome;
}

LoopLowering::Outcome LoopLowering::attempt(const std::optional<Progression>& range, const Condition& runs) {
  for (Carried& carried : carried_) enter(carried);
  for (const auto& [name, outline] : optional_outlines_) scope_.locals[name] = outline;
  outlines_.clear();
  Outcome outcome = Outcome::Holds;
  const auto body = [&](const Index& counter) {
    if (follows_strands_) iterations_.emplace(lowering_.session_.space, range->step);
    const Condition is_later = iterations_ && !carried_.empty() ? !equal(counter, range->first) : true;
    for (Carried& carried : carried_) {
      if (iterations_) recall_strands(carried, is_later);
      start_iteration(carried, is_later);
    }
    if (!iterations_) {
      auto* steps = dynamic_cast<DynamicTarget*>(&target_);
      steps->leave_loop_if(!goes_on());
      if (!range) steps->leave_loop_if(!lowering_.evaluate_condition(loop_.value, true));
      if (value_of_) take_value(counter);
      lowering_.execute(loop_.body);
      target_.here = location_;
    } else {
      run_iteration(counter);
    }
    outcome = forget_dropped();
    outcome = std::max(outcome, check_outlines(runs));
    if (outcome == Outcome::NeedsPeeling) return;
    for (Carried& carried : carried_) outcome = std::max(outcome, end_iteration(carried, runs));
    if (outcome == Outcome::Holds) outcome = check_strands();
    if (outcome != Outcome::Holds || !iterations_) return;
    for (const Carried& carried : carried_) remember_strands(carried, is_later);
  };
  if (range) {
    target_.loop({counter_name_, *range, &loop_}, body);
  } else {
    dynamic_cast<DynamicTarget&>(target_).repeat([&] { body(0); });
  }
  return outcome;
}

void LoopLowering::leave(const Carried& carried, const Condition& runs) {
  if (!carried.at_end) {
    if (carried.before) scope_.locals[carried.name] = *carried.before;
    return;
  }

  const Condition is_defined = !iterations_     ? true
                               : carried.before ? carried.before->is_defined || runs
                                                : runs;
  std::vector<Index> numbers;
  for (const Strand& strand : carried.strands) {
    // Otherwise the loop is left at the start of an iteration.
    numbers.push_back(iterations_ ? iterations_->after(strand.before, strand.at_end)
                                  : extent_at_start(carried, numbers.size()));
  }
  if (carried.is_traced) {
    scope_.locals[carried.name] = {traced_value(numbers[0], carried.at_end->value.kind), {}, is_defined};
    return;
  }
  Form form = *carried.form;
  const Tensor& last = carried.at_end->value;
  // After an iteration, it has the class that the iteration gave it.
  const bool has_last_class = (form.has_uncertain_class || last.kind.type != form.layout.kind.type) &&
                              !last.has_uncertain_class && !is_void(last) && Index::of(runs).outside_loops();
  if (has_last_class) {
    target_.require(runs,
                    fmt::format("the loop does not run, which leaves '{}' another class", carried.name));
    form.has_uncertain_class = false;
  }
  scope_.locals[carried.name] = {contents(form, numbers.empty() ? form.layout.shape : numbers), carried.home,
                                 is_defined};
  if (last.kind.is_complex && holds(runs) && loop_.stop_flags.empty())
    scope_.locals[carried.name].value.realness = last.realness;
  if (has_last_class && last.kind.type != form.layout.kind.type)
    scope_.assign(carried.name, converted(scope_.read(carried.name), last.kind));
}

// The first iteration is lowered by itself, where it gives a variable the class or the shape that it then
// keeps.
void LoopLowering::peel(const std::optional<Progression>& range) {
  is_peeled_ = true;
  const Condition runs =
      range ? !matlab::range(*range).is_empty() : lowering_.evaluate_condition(loop_.value, true);
  target_.assume(runs,
                 {"this loop does not run, which leaves a variable another class or size than otherwise"});
  run_iteration(range ? range->first : 0);
  if (!range) return iterate(range);
  const Progression rest{range->first + range->step, range->step, range->last};
  if (!holds(matlab::range(rest).is_empty())) iterate(rest);
}

void LoopLowering::iterate(const std::optional<Progression>& range) {
  const Condition runs =
      !range ? Condition(make_leaf(Op::Variable, Kind::Bool, 0))
             : (range->step > 0 ? range->first <= range->last : range->first >= range->last).simplified();
  follows_strands_ = target_.is_program() || (target_.has_regions() && range && range->first.is_static() &&
                                              range->last.is_static() && loop_.stop_flags.empty());
  iterations_.reset();
  subscripts_ = target_.has_regions() && follows_strands_ ? subscripts_in_body(true) : Names();
  before_ = scope_.locals;
  optional_outlines_.clear();
  carried_ = find_carried(runs);
  dropped_at_start_ = lowering_.dropped_;
  const bool was_trial = target_.is_trial;
  const auto undo = [this, restore = target_.checkpoint(), homes = scope_.homes,
                     callers = lowering_.session_.callers, ends = lowering_.ends_,
                     flags = lowering_.stop_flags_] {
    restore();
    scope_.locals = before_;
    scope_.homes = homes;
    lowering_.session_.callers = callers;
    lowering_.ends_ = ends;
    lowering_.stop_flags_ = flags;
    lowering_.dropped_ = dropped_at_start_;
    target_.here = location_;
  };
  const auto is_guessed = [&](const Carried& carried) { return carried.is_traced && is_read(carried.name); };
  bool is_trial = was_trial || std::any_of(carried_.begin(), carried_.end(), is_guessed);
  bool has_had_trial = is_trial;
  for (size_t attempts = 0;; ++attempts, undo()) {
    if (attempts == kMostAttempts)
      throw NotStatic("class-varies", location_,
                      "the classes and sizes of this loop's variables do not settle");
    Outcome outcome = Outcome::Revised;
    target_.is_trial = is_trial;
    try {
      const OpenTest open(lowering_.session_);
      outcome = attempt(range, runs);
    } catch (const UncertainClass&) {
      if (is_peeled_ || carried_.empty()) throw;
      outcome = Outcome::NeedsPeeling;
    } catch (const UserError&) {
      // The fault may be that of a first guess.
      if (has_had_trial || carried_.empty()) throw;
    }
    if (outcome == Outcome::NeedsPeeling) {
      undo();
      return peel(range);
    }
    if (outcome == Outcome::Holds && is_trial == was_trial) break;
    is_trial = was_trial || outcome == Outcome::Revised;
    has_had_trial |= is_trial;
  }
  for (const std::string& name : loop_.assigned) erase_whole(scope_.locals, name);
  for (const Carried& carried : carried_) {
    leave(carried, runs);
    const Local* left = scope_.find(carried.name);
    if (iterations_ && left && left->value.has_uncertain_class &&
        matlab::range(*range).count().most() <= kShortLoop)
      lowering_.session_.decisions.class_hiding.insert(&loop_);
  }
  leave_outlines(runs);
}

}  // namespace kpnc::matlab
