// Statements other than branches and loops.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/flow.hpp"
#include "frontend/matlab/lowering.hpp"
#include "frontend/matlab/step_target.hpp"

namespace kpnc::matlab {

void Lowering::execute(const Block& block) {
  for (const Command& command : block) {
    try {
      execute(command);
    } catch (const UserError& error) {
      if (error.location.file) throw;
      throw UserError(target_.here, error.cause, error.way_out);
    }
  }
}

void Lowering::execute(const Command& command) {
  if (!callee_.is_library) target_.here = command.location;
  switch (command.kind) {
    case Command::Kind::If: return execute_if(command);
    case Command::Kind::For:
    case Command::Kind::While: return lower_loop(*this, command);
    case Command::Kind::Persistent: return declare_persistent(command.targets[0].text);
    default: break;
  }
  if (is_linked_call(command)) return execute_linked_call(command);
  if (command.kind == Command::Kind::Assign) return execute_assignment(command);
  // An expression by itself only prints its value, unless it is a call.
  const bool is_call = command.value.kind == Node::Kind::Apply || command.value.kind == Node::Kind::Name;
  if (execute_guard(command.value) || has_no_effect(command.value) || !is_call) return;
  evaluate_many(command.value, 0);
}

void Lowering::execute_assignment(const Command& command) {
  const std::vector<Node>& targets = command.targets;
  const auto is_whole = [](const Node& target) { return target.kind != Node::Kind::Apply; };
  if (std::all_of(targets.begin(), targets.end(), is_whole) && variable_of(command.value) != "coder" &&
      has_no_effect(command.value)) {
    for (const Node& target : targets) {
      scope_.locals.erase(target.text);
      dropped_.insert(target.text);
    }
    return;
  }
  const Node& first = targets[0];
  if (first.kind == Node::Kind::Apply && command.value.kind == Node::Kind::Matrix &&
      command.value.children.empty()) {
    const std::string name = variable_of(first);
    return scope_.delete_elements(name,
                                  evaluate_selectors(first, read_variable(first.children[0], true).shape));
  }
  Values values = evaluate_many(command.value, targets.size());
  if (values.size() < targets.size())
    refuse(fmt::format("this gives {} values, not {}", values.size(), targets.size()));
  if (targets.size() == 1) return assign(first, values[0]);

  const auto assign_all = [&] {
    for (size_t at = 0; at < targets.size(); ++at) assign(targets[at], values[at]);
  };
  const auto is_scalar = [](const Tensor& value) { return value.is_scalar(); };
  if (target_.is_program() && std::all_of(values.begin(), values.end(), is_scalar))
    return scope_.together(assign_all, {});
  // A later value may read what an earlier target overwrites.
  for (size_t at = 1; at < targets.size(); ++at) {
    if (values[at].effort.reads > 0 && targets[at].kind != Node::Kind::Ignored)
      values[at] = target_.snapshot(values[at], "next");
  }
  assign_all();
}

void Lowering::assign(const Node& target, const Tensor& value) {
  place(target);
  if (target.kind == Node::Kind::Ignored) return;
  const std::string name = variable_of(target);
  dropped_.erase(name);
  if (token_names_.contains(name)) {
    Write write = token_of(target);
    write.value = target_.to_scalar(value, "a token");
    return scope_.write(write);
  }
  if (target.kind == Node::Kind::Name)
    return persistent_.contains(name) ? assign_persistent(name, value) : scope_.assign(name, value);
  if (target.kind != Node::Kind::Apply || target.children[0].kind != Node::Kind::Name) {
    evaluate(target.kind == Node::Kind::Apply ? target.children[0] : target);
    refuse("only a variable's elements can be assigned");
  }
  const Local* before = scope_.find(name);
  if (before && !is_void(before->value) && before->value.kind.type == Kind::F64 && !value.kind.is_text &&
      value.kind.type != Kind::F64 && value.kind.type != Kind::Bool && !callee_.is_library) {
    session_.note(target_.here, fmt::format("'{}' stays double, as in MATLAB; Octave would make it {}", name,
                                            value.kind.name()));
  }
  const std::optional<Storage> home = before ? before->home : std::nullopt;
  scope_.assign_elements(name, evaluate_selectors(target, before ? scope_.read(name).shape : Shape{0, 0}),
                         value);
  if (persistent_.contains(name) && (!home || scope_.find(name)->home->real != home->real)) {
    refuse(fmt::format("the persistent variable '{}' changes its size or class here", name),
           "Give it its full size and its class where it is first assigned.");
  }
}

Storage Lowering::persistent_storage(const std::string& key, const Layout& layout) {
  if (!session_.decisions.persistent.contains(key)) {
    // The Program has to create it before all else.
    session_.decisions.persistent.emplace(key, layout);
    throw Restart{};
  }
  std::map<std::string, Storage>& used = dynamic_cast<StepTarget&>(target_).persistent();
  if (!used.contains(key)) used.emplace(key, target_.allocate(key, session_.decisions.persistent.at(key)));
  return used.at(key);
}

// A persistent variable is passed into and out of each firing, with a flag that says whether it has a value.
void Lowering::declare_persistent(const std::string& name) {
  if (session_.callers.size() == 1) {
    session_.note(target_.here, "the kernel's own persistent variables start empty in every run");
    return scope_.assign(name, Tensor());
  }
  if (target_.is_program())
    throw NotStatic(target_.here, "a function with persistent variables cannot be inlined");
  const std::string key = fmt::format("{}_{}", callee_.routine->name, name);
  persistent_[name] = key;
  scope_.adopt(name + kHiddenMark, persistent_storage(key + "_is_set", {{Kind::Bool}, {1, 1}}));
  if (session_.decisions.persistent.contains(key)) scope_.adopt(name, persistent_storage(key, {}));
}

void Lowering::assign_persistent(const std::string& name, const Tensor& value) {
  const std::string& key = persistent_.at(name);
  const Layout layout = target_.layout_for(value.kind, value.shape);
  if (layout.is_growable || value.closure)
    target_.not_static(nullptr, fmt::format("the size of the persistent variable '{}'", name));
  const Storage storage = persistent_storage(key, layout);
  Layout& kept = session_.decisions.persistent.at(key);
  if (layout.kind.is_complex && !kept.kind.is_complex) {
    kept.kind.is_complex = true;
    throw Restart{};
  }
  if (layout.kind.type != kept.kind.type || !holds(have_same_shape(layout.shape, kept.shape))) {
    refuse(
        fmt::format("the persistent variable '{}' is a {} {} here, and a {} {} elsewhere", name,
                    shape_text(layout.shape), layout.kind.name(), shape_text(kept.shape), kept.kind.name()),
        "Give it its full size and its class where it is first assigned.");
  }
  target_.write_all(storage, value);
  scope_.write({*scope_.find(name + kHiddenMark)->home, {1, 1}, Scalar::logical(true)});
}

}  // namespace kpnc::matlab
