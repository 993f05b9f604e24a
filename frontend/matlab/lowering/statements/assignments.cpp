#include "frontend/matlab/lowering/statements/assignments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "frontend/matlab/lowering/calls/stateful_calls.hpp"
#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/expressions/members.hpp"
#include "frontend/matlab/lowering/expressions/selectors.hpp"
#include "frontend/matlab/lowering/statements/dropped_calls.hpp"
#include "frontend/matlab/lowering/statements/masked_assignment.hpp"
#include "frontend/matlab/lowering/statements/member_assignment.hpp"
#include "frontend/matlab/lowering/variables/element_assignment.hpp"
#include "frontend/matlab/syntax/clears.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

// Whether assigning a scalar to the target writes at most one element.
bool is_one_element(CallFrame& frame, const Node& target) {
  const std::string name = variable_of(target);
  if (frame.tokens.contains(name) || target.kind == Node::Kind::Ignored) return true;
  const Local* local = frame.scope.find(name);
  if (local && local->value.container) return false;
  if (target.kind != Node::Kind::Apply) return target.kind == Node::Kind::Name;
  if (target.children[0].kind != Node::Kind::Name) return false;
  const Target::Action undo = frame.target.checkpoint();
  const std::vector<Selector> selectors =
      evaluate_selectors(frame, target, frame.scope.read_or_empty(name).shape);
  undo();
  return std::ranges::all_of(selectors, [](const Selector& selector) {
    return selector && selector->is_scalar() && selector->kind.type != Kind::Bool;
  });
}

// Whether a subscript of the target reads one of the variables, or has an `end` that stands for the size of
// one.
bool has_subscript_from(const Node& target, const Names& variables) {
  if (target.children.empty()) return false;
  const std::function<bool(const Node&)> has_end = [&](const Node& node) {
    return node.kind == Node::Kind::End || std::ranges::any_of(node.children, has_end);
  };
  const auto depends = [&](const Node& subscript) {
    return shares_a_name(names_in(subscript), variables) ||
           (has_end(subscript) && touches(variables, variable_of(target)));
  };
  return std::any_of(target.children.begin() + 1, target.children.end(), depends) ||
         has_subscript_from(target.children[0], variables);
}

// Evaluates the target's subscripts now, and puts hidden variables with those values in their places.
void hold_subscripts(CallFrame& frame, Node& target, Names& hidden) {
  if (target.children.empty()) return;
  if (target.kind != Node::Kind::Field) {
    const std::optional<std::string> owner = member_name(frame, target.children[0]);
    const std::vector<Selector> selectors =
        evaluate_selectors(frame, target, owner ? frame.scope.read_or_empty(*owner).shape : Shape{0, 0});
    target.children.resize(1);
    for (const Selector& selector : selectors) {
      const std::string name = *hidden.insert(fmt::format("{}subscript{}", kHiddenMark, hidden.size())).first;
      const Tensor value = selector.value_or(Tensor::of_text(":"));
      frame.scope.locals[name] = {value.effort.reads > 0 ? frame.target.snapshot(value, "subscript") : value};
      target.children.push_back(name_node(name, target.location));
    }
  }
  hold_subscripts(frame, target.children[0], hidden);
}

// [a, b] = f(...) evaluates all values and subscripts before it assigns any target.
void assign_all(CallFrame& frame, std::vector<Node> targets, Values values) {
  Names replaced, changed, hidden;
  for (Node& target : targets) {
    if (target.kind != Node::Kind::Name && shares_a_name(replaced, names_in(target))) {
      frame.place(target);
      refuse("unsupported-syntax", "this uses a variable that the same statement assigns",
             "Assign the element in a statement of its own.");
    }
    if (target.kind == Node::Kind::Name) replaced.insert(target.text);
    if (!frame.is_script() && has_subscript_from(target, changed)) hold_subscripts(frame, target, hidden);
    changed.insert(variable_of(target));
  }
  const auto one_by_one = [&] {
    for (size_t at = 0; at < targets.size(); ++at) assign(frame, targets[at], values[at]);
    for (const std::string& name : hidden) frame.scope.locals.erase(name);
  };
  if (frame.target.is_program() && std::ranges::all_of(values, &Tensor::is_scalar) &&
      !has_container(values) &&
      std::ranges::all_of(targets, [&](const Node& target) { return is_one_element(frame, target); }))
    return frame.scope.together(one_by_one, {});
  // A later value may read what an earlier target overwrites.
  for (size_t at = 1; at < targets.size(); ++at) {
    if (targets[at].kind == Node::Kind::Ignored) continue;
    values[at] = with_leaves(values[at], [&](const Tensor& leaf) {
      return leaf.effort.reads > 0 ? frame.target.snapshot(leaf, "next") : leaf;
    });
  }
  one_by_one();
}

// Clearing a function that has a file of its own would reset its persistent variables.
void check_resets_nothing(CallFrame& frame, const std::string& function) {
  if (frame.is_variable(function)) return;
  const Callee callee = frame.user_function(function);
  if (!callee.routine || callee.unit == frame.callee.unit ||
      !calls_with_state(frame, name_node(function, {})))
    return;
  refuse("global-state", fmt::format("this clears {}, which keeps state", function),
         "Give that function an argument that makes it reset its variables.");
}

// "clear name", which syntax/clears.hpp has turned into "name = ~".
void clear(CallFrame& frame, const std::string& name) {
  for (const std::string& function : name == kAllFunctions ? frame.routine().mentioned : Names{name})
    check_resets_nothing(frame, function);
  frame.dropped.remove(name);
  if (frame.routine().persistent.contains(name)) return frame.scope.assign(name, Tensor());
  erase_whole(frame.scope.locals, name);
  frame.scope.note_presence(name);
}

}  // namespace

void execute_assignment(CallFrame& frame, const Command& command) {
  if (has_no_effect(frame, command.value, Use::Value)) return leave_out(frame, command);
  if (command.value.kind == Node::Kind::Ignored) return clear(frame, command.targets[0].text);
  std::vector<Node> targets = listed_targets(frame, command.targets);
  if (targets.empty()) {
    evaluate_many(frame, command.value, 0);
    return;
  }
  Node& first = targets[0];
  if (first.kind == Node::Kind::Apply) {
    if (const auto name = member_name(frame, first.children[0]))
      first.children[0] = name_node(*name, first.location);
    if (command.value.kind == Node::Kind::Matrix && command.value.children.empty()) {
      if (frame.dropped.includes(variable_of(first))) return;
      const Shape shape = evaluate(frame, first.children[0]).shape;
      return delete_elements(frame.scope, first.children[0].text, evaluate_selectors(frame, first, shape));
    }
  }
  // The subscripts of a(f()) += 1 are evaluated twice, and those of several targets in an order that MATLAB
  // does not state. Either matters if f keeps state.
  const bool is_update = command.value.kind == Node::Kind::Operator && !command.value.children.empty() &&
                         is_same_syntax(command.value.children[0], first);
  for (const Node& target : targets) {
    const std::optional<std::string> name =
        targets.size() > 1 || is_update ? calls_with_state(frame, target) : std::nullopt;
    if (name && target.kind == Node::Kind::Apply && *name != variable_of(target)) {
      refuse("unsupported-syntax",
             fmt::format("{} keeps state, and is called in a subscript of what this assigns", *name),
             "Assign its result to a variable, in a statement of its own.");
    }
  }
  if (targets.size() == 1 && assign_under_mask(frame, first, command.value)) return;
  const Values values = evaluate_many(frame, command.value, targets.size());
  if (values.size() < targets.size())
    refuse("argument-count", fmt::format("this gives {} values, not {}", values.size(), targets.size()));
  if (targets.size() == 1) return assign(frame, first, values[0]);
  assign_all(frame, targets, values);
}

void assign(CallFrame& frame, const Node& target, const Tensor& value) {
  frame.place(target);
  if (target.kind == Node::Kind::Ignored) return;
  const std::string name = variable_of(target);
  // Assigning a part of a dropped variable leaves the rest unknown, so the variable stays dropped.
  if (frame.dropped.includes(target.kind == Node::Kind::Name ? parent_of(name).value_or("") : name)) return;
  if (target.kind == Node::Kind::Name) frame.dropped.remove(name);
  if (frame.tokens.contains(name)) {
    Write write = token_of(frame, target);
    write.value = frame.target.to_scalar(value, "a token");
    return frame.scope.write(write);
  }
  assign_member(frame, target, value);
}

}  // namespace kpnc::matlab
