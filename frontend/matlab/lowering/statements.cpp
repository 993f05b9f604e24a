// Statements other than branches and loops.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/lowering/lowering.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/targets/step_target.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::matlab {
namespace {

const Names kTests = {"and", "eq", "ge", "gt", "le", "lt", "ne", "not", "or"};

}  // namespace

void Lowering::execute(const Block& block) {
  for (const Command& command : block) {
    try {
      execute(command);
      mark_as_set(command.first_assigned);
    } catch (const UserError& error) {
      if (error.location.file) throw;
      throw UserError(error.name, target_.here, error.cause, error.way_out);
    }
  }
}

void Lowering::execute(const Command& command) {
  if (!callee_.is_library) target_.here = command.location;
  count_lowering_step(target_.here);
  switch (command.kind) {
    case Command::Kind::If: return only_reports(command) ? leave_out(command) : execute_if(command);
    case Command::Kind::For:
    case Command::Kind::While: return lower_loop(*this, command);
    case Command::Kind::Persistent: return declare_persistent(command.targets[0].text);
    case Command::Kind::Global: return declare_global(command.targets[0].text);
    default: break;
  }
  if (is_linked_call(command)) return execute_linked_call(command);
  if (command.kind == Command::Kind::Assign) return execute_assignment(command);
  // An expression by itself only prints its value, unless it is a call.
  const bool is_call = command.value.kind == Node::Kind::Apply || command.value.kind == Node::Kind::Name;
  if (execute_guard(command.value)) return;
  if (has_no_effect(command.value, Use::Statement) || !is_call) return leave_out(command.value);
  evaluate_many(command.value, 0);
}

void Lowering::execute_assignment(const Command& command) {
  if (has_no_effect(command.value, Use::Value)) return leave_out(command);
  if (command.value.kind == Node::Kind::Ignored) {
    const std::string& name = command.targets[0].text;
    erase_whole(dropped_, name);
    if (callee_.routine->persistent.contains(name)) return scope_.assign(name, Tensor());
    erase_whole(scope_.locals, name);
    return scope_.note_presence(name);
  }
  std::vector<Node> targets = listed_targets(command.targets);
  if (targets.empty()) {
    evaluate_many(command.value, 0);
    return;
  }
  Node& first = targets[0];
  if (first.kind == Node::Kind::Apply) {
    if (const auto name = member_name(first.children[0]))
      first.children[0] = name_node(*name, first.location);
    if (command.value.kind == Node::Kind::Matrix && command.value.children.empty()) {
      if (covers(dropped_, variable_of(first))) return;
      const Shape shape = evaluate(first.children[0]).shape;
      return scope_.delete_elements(first.children[0].text, evaluate_selectors(first, shape));
    }
  }
  // Such subscripts are evaluated twice, or in an order that MATLAB does not state.
  const bool is_update = command.value.kind == Node::Kind::Operator && !command.value.children.empty() &&
                         is_same_syntax(command.value.children[0], first);
  for (const Node& target : targets) {
    const std::optional<std::string> name =
        targets.size() > 1 || is_update ? calls_with_state(target) : std::nullopt;
    if (name && target.kind == Node::Kind::Apply && *name != variable_of(target)) {
      refuse("unsupported-syntax",
             fmt::format("{} keeps state, and is called in a subscript of what this assigns", *name),
             "Assign its result to a variable, in a statement of its own.");
    }
  }
  if (targets.size() == 1 && assign_under_mask(first, command.value)) return;
  const Values values = evaluate_many(command.value, targets.size());
  if (values.size() < targets.size())
    refuse("argument-count", fmt::format("this gives {} values, not {}", values.size(), targets.size()));
  if (targets.size() == 1) return assign(first, values[0]);
  assign_all(targets, values);
}

bool Lowering::is_one_element(const Node& target) {
  const std::string name = variable_of(target);
  if (token_names_.contains(name) || target.kind == Node::Kind::Ignored) return true;
  const Local* local = scope_.find(name);
  if (local && local->value.container) return false;
  if (target.kind != Node::Kind::Apply) return target.kind == Node::Kind::Name;
  if (target.children[0].kind != Node::Kind::Name) return false;
  const Target::Action undo = target_.checkpoint();
  const std::vector<Selector> selectors = evaluate_selectors(target, scope_.read_or_empty(name).shape);
  undo();
  return std::ranges::all_of(selectors, [](const Selector& selector) {
    return selector && selector->is_scalar() && selector->kind.type != Kind::Bool;
  });
}

// [a, b] = f(...) takes all values and subscripts before it assigns any.
void Lowering::assign_all(const std::vector<Node>& targets, Values values) {
  Names replaced;
  for (const Node& target : targets) {
    if (target.kind != Node::Kind::Name && shares_a_name(replaced, names_in(target))) {
      place(target);
      refuse("unsupported-syntax", "this uses a variable that the same statement assigns",
             "Assign the element in a statement of its own.");
    }
    if (target.kind == Node::Kind::Name) replaced.insert(target.text);
  }
  const auto one_by_one = [&] {
    for (size_t at = 0; at < targets.size(); ++at) assign(targets[at], values[at]);
  };
  if (target_.is_program() && std::ranges::all_of(values, &Tensor::is_scalar) && !has_container(values) &&
      std::ranges::all_of(targets, [&](const Node& target) { return is_one_element(target); }))
    return scope_.together(one_by_one, {});
  // A later value may read what an earlier target overwrites.
  for (size_t at = 1; at < targets.size(); ++at) {
    if (targets[at].kind == Node::Kind::Ignored) continue;
    values[at] = with_leaves(values[at], [&](const Tensor& leaf) {
      return leaf.effort.reads > 0 ? target_.snapshot(leaf, "next") : leaf;
    });
  }
  one_by_one();
}

void Lowering::assign(const Node& target, const Tensor& value) {
  place(target);
  if (target.kind == Node::Kind::Ignored) return;
  const std::string name = variable_of(target);
  // Its other elements are still unknown.
  if (covers(dropped_, target.kind == Node::Kind::Name ? parent_of(name).value_or("") : name)) return;
  if (target.kind == Node::Kind::Name) erase_whole(dropped_, name);
  if (token_names_.contains(name)) {
    Write write = token_of(target);
    write.value = target_.to_scalar(value, "a token");
    return scope_.write(write);
  }
  assign_member(target, value);
}

// The parts of `node` that read v(mask) become v, and the others scalars with hidden names. Nothing unless
// the expression works element by element.
std::optional<Node> Lowering::unmasked(const Node& node, const Node& mask, const Shape& shape) {
  const auto is_masked = [&](const Node& part) {
    return part.kind == Node::Kind::Apply && part.children.size() == 2 &&
           is_same_syntax(part.children[1], mask) && scope_.find(part.children[0].text) &&
           scope_.find(part.children[0].text)->value.has_elements();
  };
  const std::function<bool(const Node&)> varies = [&](const Node& part) {
    return is_masked(part) || std::any_of(part.children.begin(), part.children.end(), varies);
  };
  if (is_masked(node)) {
    const bool is_alike = holds(have_same_shape(scope_.read(node.children[0].text).shape, shape));
    return is_alike ? std::optional(node.children[0]) : std::nullopt;
  }
  if (!varies(node)) {
    const Node part = name_node(fmt::format("{}scalar{}", kHiddenMark, scope_.locals.size()), node.location);
    const Tensor value = evaluate(node);
    scope_.locals[part.text] = {value};
    return value.is_scalar() && value.has_elements() ? std::optional(part) : std::nullopt;
  }
  const bool is_call = node.kind == Node::Kind::Apply;
  const std::string& function = is_call ? node.children[0].text : node.text;
  const size_t first = is_call ? 1 : 0;
  const Builtin* builtin = (is_call ? is_built_in(function) : node.kind == Node::Kind::Operator)
                               ? find_builtin(function)
                               : nullptr;
  const bool is_scaling =
      !is_call && ((function == "mtimes" && !varies(node.children[0])) ||
                   ((function == "mtimes" || function == "mrdivide") && !varies(node.children[1])));
  const bool is_extreme = builtin && (function == "min" || function == "max") && node.children.size() == 3;
  if (!is_scaling && !is_extreme && !(builtin && builtin->is_elementwise)) return std::nullopt;
  Node whole = node;
  for (size_t at = first; at < node.children.size(); ++at) {
    const std::optional<Node> child = unmasked(node.children[at], mask, shape);
    if (!child) return std::nullopt;
    whole.children[at] = *child;
  }
  return whole;
}

// y(mask) = 2 * x(mask) is static, although x(mask) by itself is not.
bool Lowering::assign_under_mask(const Node& target, const Node& value) {
  const std::string name = variable_of(target);
  if (target.kind != Node::Kind::Apply || target.children.size() != 2 || target.children[0].text != name ||
      !scope_.find(name) || !scope_.find(name)->value.has_elements() ||
      !(target_.is_program() || target_.has_regions()))
    return false;
  const Node& subscript = target.children[1];
  const Local* named = subscript.kind == Node::Kind::Name ? scope_.find(subscript.text) : nullptr;
  const bool is_test = subscript.kind == Node::Kind::Operator && kTests.contains(subscript.text);
  const bool is_predicate = subscript.kind == Node::Kind::Apply && variable_of(subscript).starts_with("is") &&
                            is_built_in(variable_of(subscript));
  if (!is_test && !is_predicate && !is_plain_find(subscript) &&
      !(named && named->value.kind.type == Kind::Bool))
    return false;
  const Locals before = scope_.locals;
  const Target::Action undo = target_.checkpoint();
  const Tensor mask = evaluate_selectors(target, scope_.read(name).shape)[0].value();
  const std::optional<Node> whole =
      mask.kind.type == Kind::Bool ? unmasked(value, subscript, mask.shape) : std::nullopt;
  const std::optional<Tensor> values = whole ? std::optional(evaluate(*whole)) : std::nullopt;
  scope_.locals = before;
  if (!values || values->is_scalar()) {
    undo();
    return false;
  }
  place(target);
  scope_.assign_masked(name, mask, *values);
  return true;
}

}  // namespace kpnc::matlab
