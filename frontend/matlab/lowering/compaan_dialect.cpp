// Compaan's dialect: arrays of tokens without bounds, and functions that are written in C.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/lowering.hpp"
#include "frontend/matlab/syntax/flow.hpp"

namespace kpnc::matlab {
namespace {

// "half = floor(n/2)" computes with counters, where any other call would be one of a C function.
const Names kControlFunctions = {"ceil", "div", "floor", "max", "min", "mod"};

Type token_type(const Declarations& declarations, const Node& target) {
  const auto declared = declarations.types.find(variable_of(target));
  return declared == declarations.types.end() ? Kind::I32 : declared->second;
}

}  // namespace

void Lowering::find_tokens(const Block& block) {
  for (const Command& command : block) {
    for (const Node& target : command.targets) {
      const std::string name = variable_of(target);
      const bool is_token = target.kind == Node::Kind::Apply || session_.declarations.types.contains(name) ||
                            is_linked_call(command);
      if (is_token && command.kind == Command::Kind::Assign && !name.empty()) token_names_.insert(name);
    }
    find_tokens(command.body);
    find_tokens(command.otherwise);
  }
}

bool Lowering::is_linked_call(const Command& command) {
  const Node& call = command.value;
  const Node& function = call.kind == Node::Kind::Apply ? call.children[0] : call;
  const std::string& name = function.text;
  if (function.kind != Node::Kind::Name || callee_.is_library || scope_.find(name) ||
      callee_.routine->assignments.contains(name))
    return false;
  if (session_.declarations.linked.contains(name)) return true;
  if (callee_.routine != &callee_.unit->script ||
      session_.sources.find_user_function(name, *callee_.unit).routine)
    return false;
  const bool yields_counter = command.targets.size() == 1 && command.targets[0].kind == Node::Kind::Name;
  return !(yields_counter && kControlFunctions.contains(name));
}

Values Lowering::call_linked(const std::string& name, const Values& arguments,
                             const std::vector<Type>& results, ExprPtr& call) {
  Function function{.name = name, .location = target_.here, .is_linked = true};
  std::vector<ExprPtr> operands;
  for (const Tensor& argument : arguments) {
    Scalar token = target_.to_scalar(argument, "an argument of a C function");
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
  Kernel& kernel = session_.space.kernel();
  const auto is_it = [&](const Function& other) { return other.is_linked && other.name == name; };
  const auto number = static_cast<size_t>(
      std::find_if(kernel.functions.begin(), kernel.functions.end(), is_it) - kernel.functions.begin());
  if (number == kernel.functions.size()) {
    if (!session_.declarations.pure.contains(name)) {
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
  if (first.state && !target_.is_program() && !target_.has_regions()) {
    throw NotStatic("not-static", target_.here, fmt::format("it calls {}, which may keep state", name),
                    fmt::format("If it keeps none, declare that: %pure {};", name));
  }
  call = make_call(number, target_.guard(), operands, target_.here);
  Values values;
  for (size_t at = 0; at < results.size(); ++at)
    values.emplace_back(Scalar::of(make_result(call, at, results[at])));
  return values;
}

void Lowering::execute_linked_call(const Command& command) {
  const Node& node = command.value;
  const Values arguments = evaluate_arguments(node);
  std::vector<Type> types;
  for (const Node& target : command.targets) types.push_back(token_type(session_.declarations, target));
  ExprPtr call;
  Values results = call_linked(variable_of(node), arguments, types, call);
  const auto one_by_one = [&] {
    for (size_t at = 0; at < results.size(); ++at) assign(command.targets[at], results[at]);
    target_.here = command.location;
  };
  if (callee_.routine == &callee_.unit->script) return scope_.together(one_by_one, {call});
  // A subscript may select many elements, and the function is still called once.
  std::vector<Write> writes;
  for (const Tensor& result : results)
    writes.push_back({target_.allocate_temporary("token", result.kind, {1, 1}), {1, 1}, result.at({})});
  target_.store(writes, {call});
  for (size_t at = 0; at < results.size(); ++at) results[at] = target_.view(writes[at].storage, {1, 1});
  one_by_one();
}

// The element that "a" or "a(i, j)" names, with its present value.
Write Lowering::token_of(const Node& node) {
  const std::string name = variable_of(node);
  Subscripts subscripts;
  for (size_t at = 1; at < node.children.size(); ++at) {
    if (node.children[at].kind == Node::Kind::Colon)
      refuse("wrong-shape", "a script's arrays have no sizes, so ':' has no meaning");
    subscripts.push_back(target_.to_index(
        target_.to_scalar(evaluate(node.children[at]), "a subscript in a script"), "the subscript"));
  }
  place(node);
  auto home = scope_.homes.find(name);
  if (home == scope_.homes.end()) {
    home = scope_.homes.emplace(name, session_.program().allocate_tokens(
                                          name, token_type(session_.declarations, node), subscripts.size()));
  }
  const Storage& storage = home->second;
  if (storage.layout.shape.size() != subscripts.size()) {
    refuse("wrong-shape", fmt::format("'{}' has {} subscripts here, and {} before", name, subscripts.size(),
                                      storage.layout.shape.size()));
  }
  return {storage, subscripts, target_.load(storage, subscripts)};
}

}  // namespace kpnc::matlab
