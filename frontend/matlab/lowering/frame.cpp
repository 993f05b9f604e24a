#include "frontend/matlab/lowering/frame.hpp"

#include <algorithm>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

bool has_loop_or_element_assignment(const Block& block) {
  return has_command(block, [](const Command& command) {
    const auto is_subscripted = [](const Node& target) { return target.kind == Node::Kind::Apply; };
    return command.kind == Command::Kind::For || command.kind == Command::Kind::While ||
           std::any_of(command.targets.begin(), command.targets.end(), is_subscripted);
  });
}

// A library function that only assigns whole variables needs no storage for them.
bool is_lazy(const Callee& callee) {
  return callee.is_library && !has_loop_or_element_assignment(callee.routine->body);
}

}  // namespace

CallFrame::CallFrame(Session& shared, Target& output, const Callee& function)
    : session(shared),
      target(output),
      callee(function),
      scope(output, shared.decisions.traced, shared.decisions.struct_flags[function.routine->name],
            is_lazy(function), !function.is_library) {}

Callee CallFrame::user_function(const std::string& name) const {
  return session.sources.find_user_function(name, *callee.unit);
}

bool CallFrame::is_variable(const std::string& name) const {
  if (covers(scope.locals, name) || tokens.contains(name) || dropped.includes(name)) return true;
  if (routine().has_parameter(root_of(name)) || routine().globals.contains(root_of(name))) return true;
  // Before its first assignment, a name means the function of that name, if there is one.
  return touches(routine().assignments, root_of(name)) && !find_builtin(name) &&
         !session.sources.find_library_function(name).routine && !user_function(name).routine;
}

bool CallFrame::is_built_in(const std::string& name) const {
  return !is_variable(name) && !session.declarations.linked.contains(name) &&
         (callee.is_library || !user_function(name).routine);
}

void CallFrame::place(const Node& node) {
  if (!callee.is_library) target.here = node.location;
}

}  // namespace kpnc::matlab
