// Branches, and the state of the variables where they meet again.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/matlab/lowering.hpp"
#include "frontend/matlab/step_target.hpp"

namespace kpnc::matlab {
namespace {

// One variable at the ends of the two branches.
class Join {
 public:
  Join(Target& target, const Condition& condition, const std::string& name, const Local* then,
       const Local* otherwise)
      : target_(target),
        condition_(condition),
        name_(name),
        then_(then ? *then : Local()),
        otherwise_(otherwise ? *otherwise : Local()) {
    // A variable that grows from nothing counts as [].
    const Local& other = then ? then_ : otherwise_;
    is_one_sided_ = (!then || !otherwise) && !(other.home && other.home->layout.is_growable);
    if (is_one_sided_) (then ? otherwise_ : then_) = {other.value, other.home, false};
  }

  // Nothing if the branches have to agree on a form first.
  std::optional<Local> result() {
    Local joined = then_;
    joined.is_defined =
        !condition_.is_static() || (condition_ && then_.is_defined) || (!condition_ && otherwise_.is_defined);
    joined.is_defined = joined.is_defined.simplified();
    const Tensor& a = then_.value;
    const Tensor& b = otherwise_.value;
    if (is_one_sided_ || (a.closure && a.closure == b.closure)) return joined;
    if (a.closure || b.closure)
      target_.not_static(condition_.expr(), fmt::format("which function '{}' is", name_));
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
    if (holds(compare(Op::Eq, a.at({}), b.at({})))) return joined;
    if (!condition_.is_static()) return std::nullopt;
    joined.value = select(condition_, a.at({}), b.at({}));
    joined.value.kind = a.kind;
    return joined;
  }

  Form form(Scope& scope) { return scope.common_form(then_, otherwise_, shape(nullptr)); }

 private:
  std::optional<Shape> shape(const Storage* home) {
    Shape joined;
    for (size_t at = 0; at < std::max(then_.value.shape.size(), otherwise_.value.shape.size()); ++at) {
      const Index a = then_.value.extent(at);
      const Index b = otherwise_.value.extent(at);
      if (holds(equal(a, b))) {
        joined.push_back(a);
      } else if (target_.is_program()) {
        if (!condition_.is_static())
          target_.not_static(condition_.expr(), fmt::format("the size of '{}'", name_));
        joined.push_back(Index::select(condition_, a, b));
      } else if (home) {
        joined.push_back(StepTarget::recorded_extent(*home, at));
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

const Local* find_in(const Locals& locals, const std::string& name) {
  return locals.contains(name) ? &locals.at(name) : nullptr;
}

}  // namespace

void Lowering::execute_if(const Command& command) {
  const Condition condition = evaluate_condition(command.value, true);
  if (!callee_.is_library) target_.here = command.location;
  const auto stops_loop = [&](const std::string& name) { return stop_flags_.contains(name); };
  if (target_.is_program() && !condition.is_static() &&
      std::any_of(command.assigned.begin(), command.assigned.end(), stops_loop)) {
    target_.not_static(condition.expr(), "whether the loop ends here");
  }
  branch_and_join(
      condition, command.assigned, command.live_after, [&] { execute(command.body); },
      [&] { execute(command.otherwise); });
}

void Lowering::branch_and_join(const Condition& condition, const Names& assigned, const Names& names,
                               const Target::Action& then, const Target::Action& otherwise) {
  if (condition.constant()) return target_.branch(condition, then, otherwise);
  const Location location = target_.here;
  const Target::Action undo = target_.checkpoint();
  const Locals before = scope_.locals;
  const Scope::Homes homes = scope_.homes;
  Names wanted;
  std::set_intersection(assigned.begin(), assigned.end(), names.begin(), names.end(),
                        std::inserter(wanted, wanted.end()));
  const Names dropped_before = dropped_;
  Names dropped_after;
  std::map<std::string, Form> agreed;
  while (true) {
    scope_.locals = before;
    std::map<std::string, Storage> meeting_places;
    for (const auto& [name, form] : agreed) meeting_places.emplace(name, scope_.home_for(name, form.layout));
    std::array<std::optional<Locals>, 2> ends;
    const auto run_side = [&](size_t side) {
      scope_.locals = before;
      dropped_ = dropped_before;
      if (const Target::Action& body = side == 0 ? then : otherwise) body();
      dropped_after.insert(dropped_.begin(), dropped_.end());
      for (const std::string& name : wanted) {
        const Local* local = scope_.find(name);
        if (agreed.contains(name)) {
          scope_.settle(name, meeting_places.at(name));
          scope_.locals[name].value.has_uncertain_class = agreed.at(name).has_uncertain_class;
        } else if (local && !local->home && !local->value.closure && !condition.is_static() &&
                   !session_.decisions.traced.contains(name)) {
          scope_.settle(name, scope_.home_for(name, scope_.natural_layout(*local)));
        }
      }
      ends[side] = scope_.locals;
    };
    target_.branch(
        condition, [&] { run_side(0); }, [&] { run_side(1); });
    target_.here = location;
    if (!ends[0] || !ends[1]) return;
    dropped_ = dropped_after;

    const size_t agreements = agreed.size();
    for (const std::string& name : assigned) {
      scope_.locals.erase(name);
      if (!wanted.contains(name) || dropped_.contains(name) ||
          (!ends[0]->contains(name) && !ends[1]->contains(name)))
        continue;
      Join join(target_, condition, name, find_in(*ends[0], name), find_in(*ends[1], name));
      if (const std::optional<Local> joined = join.result()) {
        scope_.locals[name] = *joined;
      } else {
        ensure(agreed.emplace(name, join.form(scope_)).second, "branches keep a variable in the form agreed");
      }
    }
    if (agreed.size() == agreements) return;
    undo();
    scope_.homes = homes;
  }
}

}  // namespace kpnc::matlab
