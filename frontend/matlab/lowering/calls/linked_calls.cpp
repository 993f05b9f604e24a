#include "frontend/matlab/lowering/calls/linked_calls.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/statements/assignments.hpp"
#include "frontend/matlab/syntax/flow.hpp"

namespace kpnc::matlab {
namespace {

// In a script, "half = floor(n/2)" computes with counters, and does not call a C function named floor.
const Names kControlFunctions = {"ceil", "div", "floor", "max", "min", "mod"};

}  // namespace

bool is_linked_call(CallFrame& frame, const Command& command) {
  const Node& call = command.value;
  const Node& function = call.kind == Node::Kind::Apply ? call.children[0] : call;
  const std::string& name = function.text;
  if (function.kind != Node::Kind::Name || frame.callee.is_library || frame.scope.find(name) ||
      frame.routine().assignments.contains(name))
    return false;
  if (frame.session.declarations.linked.contains(name)) return true;
  if (!frame.is_script() || frame.user_function(name).routine) return false;
  const bool yields_counter = command.targets.size() == 1 && command.targets[0].kind == Node::Kind::Name;
  return !(yields_counter && kControlFunctions.contains(name));
}

Values call_linked(CallFrame& frame, const std::string& name, const Values& arguments,
                   const std::vector<Type>& results, ExprPtr& call) {
  Function function{.name = name, .location = frame.target.here, .is_linked = true};
  std::vector<ExprPtr> operands;
  for (const Tensor& argument : arguments) {
    Scalar token = frame.target.to_scalar(argument, "an argument of a C function");
    if (token.imaginary)
      refuse("complex", "a C function cannot take a complex number", "Pass its real and imaginary parts.");
    if (token.fi) refuse("linked-c", "a C function cannot take a fi", "Pass storedInteger(x), or double(x).");
    // Counters and whole constants are C ints.
    if (token.type() == Kind::F64 && token.whole()) token = convert(token, Kind::I32);
    operands.push_back(token.real);
    function.arguments.push_back(function.variables.size());
    function.variables.push_back({fmt::format("in{}", operands.size()), token.type()});
  }
  for (const Type& type : results) {
    function.results.push_back(function.variables.size());
    function.variables.push_back({fmt::format("out{}", function.results.size()), type});
  }
  Kernel& kernel = frame.session.space.kernel();
  const auto is_it = [&](const Function& other) { return other.is_linked && other.name == name; };
  const auto number = static_cast<size_t>(
      std::find_if(kernel.functions.begin(), kernel.functions.end(), is_it) - kernel.functions.begin());
  if (number == kernel.functions.size()) {
    if (!frame.session.declarations.pure.contains(name)) {
      function.state = kernel.states.size();
      kernel.states.push_back({name, {}});
    }
    kernel.functions.push_back(function);
  }
  const Function& first = kernel.functions[number];
  const auto is_alike = [](const Variable& a, const Variable& b) {
    return a.name == b.name && a.type == b.type;
  };
  if (!std::equal(first.variables.begin(), first.variables.end(), function.variables.begin(),
                  function.variables.end(), is_alike)) {
    refuse("linked-c",
           fmt::format("the C function {} has other arguments or results here than at line {}", name,
                       first.location.line),
           "Give the variables the same types with %typedef, or call two functions.");
  }
  if (first.state && !frame.target.is_program() && !frame.target.has_regions()) {
    throw NotStatic("not-static", frame.target.here, fmt::format("it calls {}, which may keep state", name),
                    fmt::format("If it keeps none, declare that: %pure {};", name));
  }
  call = make_call(number, frame.target.guard(), operands, frame.target.here);
  Values values;
  for (size_t at = 0; at < results.size(); ++at)
    values.emplace_back(Scalar::of(make_result(call, at, results[at])));
  return values;
}

void execute_linked_call(CallFrame& frame, const Command& command) {
  const Node& node = command.value;
  const Values arguments = evaluate_arguments(frame, node);
  std::vector<Type> types;
  for (const Node& target : command.targets)
    types.push_back(frame.session.declarations.token_type(variable_of(target)));
  ExprPtr call;
  Values results = call_linked(frame, variable_of(node), arguments, types, call);
  const auto one_by_one = [&] {
    for (size_t at = 0; at < results.size(); ++at) assign(frame, command.targets[at], results[at]);
    frame.target.here = command.location;
  };
  if (frame.is_script()) return frame.scope.together(one_by_one, {call});
  // The results are stored first, so that the function is called once even if a target has many elements.
  std::vector<Write> writes;
  for (const Tensor& result : results)
    writes.push_back({frame.target.allocate_temporary("token", result.kind, {1, 1}), {1, 1}, result.at({})});
  frame.target.store(writes, {call});
  for (size_t at = 0; at < results.size(); ++at) results[at] = frame.target.view(writes[at].storage, {1, 1});
  one_by_one();
}

}  // namespace kpnc::matlab
