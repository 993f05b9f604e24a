#include "frontend/matlab/lowering/calls/built_in_calls.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/builtins/containers.hpp"
#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/lowering/calls/invocation.hpp"
#include "frontend/matlab/lowering/statements/dropped_calls.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

bool holds_struct(const Tensor& value) {
  return is_struct(value) || (value.container && std::ranges::any_of(value.container->members, holds_struct));
}

// The library makes full matrices where MATLAB makes sparse ones. The numbers are the same, so only issparse
// could tell, or a host that gets the results.
void check_sparse_is_unnoticed(Session& session, const std::string& name, const Location& here) {
  const bool makes_one = Names{"spalloc", "sparse", "spdiags", "speye", "spones"}.contains(name);
  const bool has_made_one =
      std::ranges::count(session.space.kernel().notes, DiagnosticName("full-not-sparse"), &Note::name) > 0;
  if (makes_one ? session.decisions.is_for_host : name == "issparse" && has_made_one)
    refuse("unsupported-call",
           fmt::format("kpnc has no sparse matrices, which {} would show", makes_one ? "the results" : name),
           "Use full ones.");
  if (makes_one) session.note("full-not-sparse", here, "sparse matrices are full here");
}

// Nothing unless an argument is a fi. A function that knows nothing of fi would compute with the stored
// integers, so arguments_with_fi refuses all but those that it lists.
std::optional<Values> call_on_fi(CallFrame& frame, const std::string& name, const Values& arguments,
                                 size_t count) {
  if (!has_fi(arguments) || name.starts_with("internal_")) return std::nullopt;
  if (const Callee method = frame.session.sources.find_library_function("internal_fi_" + name);
      method.routine)
    return invoke(frame, method, arguments, count);
  if (find_fi_method(name) || find_builtin(name)) return call_builtin(name, frame.target, arguments, count);
  const Callee function = frame.session.sources.find_library_function(name);
  if (!function.routine) return std::nullopt;
  return invoke(frame, function, arguments_with_fi(name, arguments), count);
}

}  // namespace

Values call_built_in(CallFrame& frame, const std::string& name, const Values& arguments, size_t count) {
  if (!frame.callee.is_library) frame.target.library_function = name;
  if (has_container(arguments)) return call_on_containers(frame, name, arguments, count);
  if (std::optional<Values> results = call_on_fi(frame, name, arguments, count)) return *results;
  const Builtin* builtin = find_builtin(name);
  if (builtin && arguments.size() <= builtin->most_arguments)
    return call_builtin(name, frame.target, arguments, count);
  // A call with more arguments than the C++ form takes goes to the library's form, if there is one.
  const Callee function = frame.session.sources.find_library_function(name);
  if (function.routine && !frame.callee.is_library)
    check_sparse_is_unnoticed(frame.session, name, frame.target.here);
  if (function.routine) return invoke(frame, function, arguments, count);
  if (!builtin) refuse_call(frame, name);
  return call_builtin(name, frame.target, arguments, count);
}

Values call_on_containers(CallFrame& frame, const std::string& name, Values arguments, size_t count) {
  if (name == "isempty" && is_one_struct(arguments[0])) return {Scalar::logical(!is_set(arguments[0]))};
  for (Tensor& argument : arguments) argument = surely_set(frame.target, argument);
  frame.session.looks_at_fields |= !looks_at_size_alone(name) && std::ranges::any_of(arguments, holds_struct);
  if (const Callee method = frame.session.sources.find_library_function("internal_cell_" + name);
      method.routine)
    return invoke(frame, method, arguments, count);
  const Callee function = frame.session.sources.find_library_function(name);
  const auto apply = [&](const Values& given) {
    return find_builtin(name) ? call_builtin(name, frame.target, given, count)
                              : invoke(frame, function, given, count);
  };
  if (moves_elements(name) && !has_container({arguments.begin() + 1, arguments.end()})) {
    return {with_moved_items(frame.target, Tensor(arguments[0]), [&](const Tensor& numbers) {
      arguments[0] = numbers;
      return apply(arguments)[0];
    })};
  }
  if (!find_builtin(name) && !function.routine) refuse_call(frame, name);
  if (takes_containers(name) || (function.routine && name.starts_with("internal_"))) return apply(arguments);
  const auto container =
      std::ranges::find_if(arguments, [](const Tensor& it) { return it.container != nullptr; });
  refuse("unsupported-call",
         fmt::format("{} does not take {}", name.starts_with("internal_") ? "this" : name,
                     described(*container)),
         "Pass one of its members.");
}

void refuse_call(const CallFrame& frame, const std::string& name) {
  if (name == "coder.load")
    refuse("unsupported-call", "coder.load is not supported",
           "Pass what the file holds as arguments, or write it as constants.");
  if (name == "clear" || name == "clearvars")
    refuse("unsupported-call", fmt::format("this form of {} is not supported", name),
           "Name the variables, as in: clear a b. Give a global variable the value [].");
  if (parent_of(name)) {
    refuse("unknown-function",
           fmt::format("'{}' is neither a field of a struct nor a function that kpnc knows", name),
           "Packages and classes are not supported. Call a plain function.");
  }
  if (is_dropped_function(name))
    refuse("dropped-value", fmt::format("calls of {} are dropped, so its result cannot be used", name));
  if (name.starts_with("rand")) {
    refuse("unsupported-call", fmt::format("{} gives other numbers in each run", name),
           "Draw them outside the kernel, and pass them as an argument.");
  }
  if (frame.is_script()) {
    refuse("unknown-function", fmt::format("'{}' is not known", name),
           fmt::format("If it is a size, declare it: %parameter {} 1 100;", name));
  }
  refuse("unknown-function", fmt::format("'{}' is neither a variable nor a function that kpnc knows", name),
         fmt::format("Put {0}.m beside the kernel or in a folder given with -I. For a C function, declare it "
                     "with the comment \"%function {0};\".",
                     name));
}

}  // namespace kpnc::matlab
