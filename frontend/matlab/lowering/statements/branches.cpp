// Code after a branch must find each variable in one place, whichever side ran. In
//
//   if c, y = 0; else, y = x(1) + 1i; end
//
// the sides leave y in different storage. The emitted code is then undone, and both sides are lowered again,
// each ending with a move of y to a home that fits both: here a complex scalar.
#include "frontend/matlab/lowering/statements/branches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/matlab/lowering/calls/function_body.hpp"
#include "frontend/matlab/lowering/expressions/operators.hpp"
#include "frontend/matlab/lowering/statements/assignments.hpp"
#include "frontend/matlab/lowering/statements/statements.hpp"
#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/syntax/first_values.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/targets/dynamic_target.hpp"

namespace kpnc::matlab {
namespace {

// Merges one variable from the ends of the two sides.
class VariableMerge {
 public:
  VariableMerge(Target& target, const Condition& condition, const std::string& name, const Local* then,
                const Local* otherwise)
      : target_(target),
        condition_(condition),
        name_(name),
        then_(then ? *then : Local()),
        otherwise_(otherwise ? *otherwise : Local()) {
    // A growable variable that one side lacks is [] there. Any other has no value there.
    const Local& other = then ? then_ : otherwise_;
    is_one_sided_ = (!then || !otherwise) && !(other.home && other.home->layout.is_growable);
    if (is_one_sided_) (then ? otherwise_ : then_) = {other.value, other.home, false};
  }

  // The variable after the branch. Nothing if both sides first have to move it to one home.
  std::optional<Local> result() {
    Local joined = then_;
    joined.is_defined =
        !condition_.is_static() || (condition_ && then_.is_defined) || (!condition_ && otherwise_.is_defined);
    joined.is_defined = joined.is_defined.simplified();
    const Tensor& a = then_.value;
    const Tensor& b = otherwise_.value;
    if (a.realness != b.realness) joined.value.realness = Realness::ByData;
    if (is_one_sided_ || have_one_outline(a, b) || (!then_.home && !otherwise_.home && a.is_same_as(b)))
      return joined;
    if (!a.has_elements() || !b.has_elements()) {
      target_.not_static(condition_.expr(),
                         a.closure && b.closure
                             ? fmt::format("which function '{}' is", name_)
                             : fmt::format("whether '{}' is {} or {}", name_, described(a), described(b)));
    }
    if (then_.home && otherwise_.home && then_.home->real == otherwise_.home->real) {
      if (then_.home->layout.is_growable) joined.value.shape = shape(&*then_.home).value();
      joined.value.has_uncertain_class |= b.has_uncertain_class;
      if (a.uniform != b.uniform) joined.value.uniform.reset();
      return joined;
    }
    if (then_.home || otherwise_.home || !a.is_scalar() || !b.is_scalar() || a.kind != b.kind ||
        a.effort.reads + b.effort.reads > 0) {
      return std::nullopt;
    }
    const bool is_setting = a.kind.fi && a.kind.fi->role != FiClass::Role::Number;
    if (is_setting || holds(compare(Op::Eq, a.at({}), b.at({})))) return joined;
    if (!condition_.is_static()) return std::nullopt;
    joined.value = select(condition_, a.at({}), b.at({}));
    joined.value.kind = a.kind;
    return joined;
  }

  StorageType storage_type() const {
    return common_storage_type(target_, name_, then_, otherwise_, shape(nullptr));
  }

 private:
  std::optional<Shape> shape(const Storage* home) const {
    Shape joined;
    for (size_t at = 0; at < std::max(then_.value.shape.size(), otherwise_.value.shape.size()); ++at) {
      const Index a = then_.value.extent(at);
      const Index b = otherwise_.value.extent(at);
      if (holds(equal(a, b))) {
        joined.push_back(a);
      } else if (target_.is_program() || (condition_.is_static() && a.is_static() && b.is_static())) {
        if (!condition_.is_static())
          target_.not_static(condition_.expr(), fmt::format("the size of '{}'", name_));
        joined.push_back(Index::select(condition_, a, b));
      } else if (home) {
        joined.push_back(DynamicTarget::recorded_extent(*home, at));
      } else {
        return std::nullopt;
      }
    }
    return joined;
  }

  Target& target_;
  const Condition& condition_;
  const std::string& name_;
  Local then_;
  Local otherwise_;
  bool is_one_sided_;
};

bool is_flag(const std::string& name) { return name.ends_with(kIsSetField) || member_of_flag(name); }

// Merges all variables of one branch, and collects the storage that both sides have to agree on.
class BranchMerge {
 public:
  using StorageTypes = std::map<std::string, StorageType>;

  // `guesses` are the agreements of an earlier attempt. They are tried first, and kept if still needed.
  BranchMerge(Target& target, Scope& scope, const Locals& before, const Condition& condition,
              const StorageTypes& guesses)
      : target_(target),
        scope_(scope),
        before_(before),
        condition_(condition),
        agreed_(guesses),
        is_guessing_(!guesses.empty()) {}

  const StorageTypes& agreed() const { return agreed_; }

  void open() {
    homes_.clear();
    ends_ = {};
    for (const auto& [name, stored] : agreed_) homes_.emplace(name, scope_.home_for(name, stored.layout));
  }

  void end_branch(size_t side, const Names& wanted, const Names& traced) {
    Names names = affected_names(wanted, scope_.locals);
    for (const auto& entry : agreed_) {
      if (is_flag(entry.first)) names.insert(entry.first);
    }
    for (const std::string& name : names) {
      const Local* local = scope_.find(name);
      if (!agreed_.contains(name)) {
        if (local && !local->home && local->value.has_elements() && !condition_.is_static() &&
            !traced.contains(name) && !may_stay_unstored(name, *local))
          scope_.move_to(name, scope_.home_for(name, natural_layout(target_, *local)));
      } else if (!is_guessing_ || (local && could_take(agreed_.at(name).layout, local->value))) {
        if (is_guessing_) unmoved_[side].emplace(name, *local);
        scope_.move_to(name, homes_.at(name));
        scope_.locals[name].value.has_uncertain_class = agreed_.at(name).has_uncertain_class;
      }
    }
    ends_[side] = scope_.locals;
  }

  // Gives the scope the values of `names` after the branch. False if the sides have to be lowered again.
  bool close(const Names& assigned, const Names& names) {
    if (std::exchange(is_guessing_, false) && std::erase_if(agreed_, [&](const auto& guess) {
                                                return !is_confirmed(guess.first, guess.second);
                                              }) > 0)
      return false;
    if (!ends_[0] || !ends_[1]) return true;
    const size_t agreements = agreed_.size();
    Names changed = affected_names(assigned, *ends_[0]), wanted = affected_names(names, *ends_[0]);
    changed.merge(affected_names(assigned, *ends_[1]));
    wanted.merge(affected_names(names, *ends_[1]));
    for (const std::string& name : changed) {
      scope_.locals.erase(name);
      const Local *then = find_in(*ends_[0], name), *otherwise = find_in(*ends_[1], name);
      if ((!wanted.contains(name) && covers(assigned, name)) || (!then && !otherwise)) continue;
      VariableMerge join(target_, condition_, name, then, otherwise);
      if (!then || !otherwise) scope_.mark_maybe_missing(name);
      if (const std::optional<Local> outline = join_struct(name, then, otherwise)) {
        scope_.locals[name] = *outline;
      } else if (const std::optional<Local> joined = join.result()) {
        scope_.locals[name] = *joined;
      } else {
        ensure(agreed_.emplace(name, join.storage_type()).second,
               "branches keep a variable in the storage agreed");
      }
    }
    return agreed_.size() == agreements;
  }

 private:
  // A branch on data stores what it assigns, other than flags and the constant members that assigning a whole
  // struct has left unchanged.
  bool may_stay_unstored(const std::string& name, const Local& local) const {
    const Local* start = find_in(before_, name);
    return is_flag(name) ||
           (parent_of(name) && start && !start->home && start->value.is_same_as(local.value));
  }

  // The outline of a variable that is a struct on one side, and a struct or [] on the other.
  std::optional<Local> join_struct(const std::string& name, const Local* then, const Local* otherwise) {
    if (!then || !otherwise) return std::nullopt;
    if (is_one_struct(then->value) && is_one_struct(otherwise->value))
      return joined_outline(*then, *otherwise);
    const Local* whole = is_void(then->value) ? otherwise : is_void(otherwise->value) ? then : nullptr;
    if (!whole || !is_one_struct(whole->value)) return std::nullopt;
    scope_.make_optional(name);
    return *whole;
  }

  static bool could_take(const Layout& layout, const Tensor& value) {
    return value.has_elements() && value.kind.type.kind != Kind::Opaque && value.kind.fi == layout.kind.fi &&
           (layout.kind.is_complex || !value.kind.is_complex) &&
           have_same_shape(layout.shape, value.shape).constant() == true;
  }

  bool is_confirmed(const std::string& name, const StorageType& guess) {
    if (!unmoved_[0].contains(name) || !unmoved_[1].contains(name)) return false;
    VariableMerge join(target_, condition_, name, &unmoved_[0].at(name), &unmoved_[1].at(name));
    if (join.result()) return false;
    const StorageType stored = join.storage_type();
    return is_same_layout(stored.layout, guess.layout) &&
           stored.has_uncertain_class == guess.has_uncertain_class;
  }

  Target& target_;
  Scope& scope_;
  const Locals& before_;
  const Condition& condition_;
  StorageTypes agreed_;
  bool is_guessing_;
  std::map<std::string, Storage> homes_;
  std::array<Locals, 2> unmoved_;              // Each side's variables before their move to a guessed home.
  std::array<std::optional<Locals>, 2> ends_;  // Nothing for a side that is never reached.
};

// Only a type of constant size means the same in the next attempt.
bool is_constant(const StorageType& stored) {
  return !stored.layout.is_growable && stored.layout.kind.type.kind != Kind::Opaque &&
         std::ranges::all_of(stored.layout.shape,
                             [](const Index& extent) { return extent.constant().has_value(); });
}

// A result that this side has dropped, just before its `return`, is read here and now. That stops the run on
// this path alone, where the merged variable would be dropped on all paths.
void read_dropped_results(CallFrame& frame) {
  const Local* has_returned = frame.scope.find(kHiddenMark + std::string("return"));
  if (!frame.target.has_regions() || !has_returned || has_returned->home || has_returned->value.uniform != 1)
    return;
  for (size_t at = 0; at < frame.result_count; ++at) {
    const std::string name = frame.routine().result_name(at);
    if (frame.dropped.names().contains(name))
      assign(frame, name_node(name, frame.target.here), result_of(frame, at));
  }
}

}  // namespace

void execute_if(CallFrame& frame, const Command& command) {
  const Condition condition = evaluate_condition(frame, command.value, true);
  if (!frame.callee.is_library) frame.target.here = command.location;
  const auto stops_loop = [&](const std::string& name) { return frame.stop_flags.contains(name); };
  if (frame.target.is_program() && !condition.is_static() &&
      std::any_of(command.assigned.begin(), command.assigned.end(), stops_loop)) {
    frame.target.not_static(condition.expr(), "whether the loop ends here");
  }
  const auto run_side = [&](bool outcome) {
    // On the side where isempty(s) is false, an optional struct is known to be a struct.
    for (const std::string& name : shown_to_be_set(command.value, outcome)) {
      if (frame.scope.find(set_flag_of(name)) && touches(command.assigned, name))
        frame.scope.locals[set_flag_of(name)] = {Scalar::logical(true)};
    }
    execute(frame, outcome ? command.body : command.otherwise);
    if (!condition.constant()) read_dropped_results(frame);
  };
  branch_and_join(
      frame, condition, command.assigned, command.live_after, [&] { run_side(true); },
      [&] { run_side(false); });
}

void branch_and_join(CallFrame& frame, const Condition& condition, const Names& assigned, const Names& names,
                     const Target::Action& then, const Target::Action& otherwise) {
  if (condition.constant()) return frame.target.branch(condition, then, otherwise);
  const Location location = frame.target.here;
  const Target::Action undo = frame.target.checkpoint();
  const Locals before = frame.scope.locals;
  const Scope::Homes homes = frame.scope.homes;
  Names wanted;
  std::set_intersection(assigned.begin(), assigned.end(), names.begin(), names.end(),
                        std::inserter(wanted, wanted.end()));
  const Names dropped_before = frame.dropped.names();
  const OpenTest open(frame.session);
  BranchMerge merge(frame.target, frame.scope, before, condition, frame.earlier.branches[&assigned]);
  for (;; undo(), frame.scope.homes = homes) {
    frame.scope.locals = before;
    merge.open();
    Names dropped_after;
    const auto run_side = [&](size_t side) {
      frame.scope.locals = before;
      frame.dropped.reset_to(dropped_before);
      if (const Target::Action& body = side == 0 ? then : otherwise) body();
      dropped_after.insert(frame.dropped.names().begin(), frame.dropped.names().end());
      merge.end_branch(side, wanted, frame.session.decisions.traced);
    };
    frame.target.branch(
        condition, [&] { run_side(0); }, [&] { run_side(1); });
    frame.target.here = location;
    dropped_after.insert(frame.dropped.names().begin(), frame.dropped.names().end());
    frame.dropped.reset_to(dropped_after);
    frame.dropped.note_path_dependent(dropped_before);
    for (const std::string& name : frame.dropped.names()) erase_whole(wanted, name);
    if (merge.close(assigned, wanted)) break;
  }
  BranchMerge::StorageTypes& last = frame.earlier.branches[&assigned] = merge.agreed();
  std::erase_if(last, [](const auto& entry) { return !is_constant(entry.second); });
}

}  // namespace kpnc::matlab
