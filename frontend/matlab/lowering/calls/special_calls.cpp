#include "frontend/matlab/lowering/calls/special_calls.hpp"

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/lowering/calls/calls.hpp"
#include "frontend/matlab/lowering/calls/closures.hpp"
#include "frontend/matlab/lowering/calls/invocation.hpp"
#include "frontend/matlab/lowering/calls/maps.hpp"
#include "frontend/matlab/lowering/expressions/members.hpp"
#include "frontend/matlab/syntax/lexer.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

// The coder.* functions are hints to MATLAB Coder, and change no value. They return what they do when MATLAB
// itself runs them. hdl.NAME is the library's internal_hdl_NAME.
std::optional<Values> call_hint(CallFrame& frame, const std::string& name, const Values& arguments,
                                size_t count) {
  const std::string hint = name.starts_with("eml.") ? "coder" + name.substr(3) : name;
  if (hint == "coder.isColumnMajor" || hint == "coder.isRowMajor")
    return Values{Scalar::logical(hint == "coder.isColumnMajor")};
  if (arguments.empty())
    return hint == "coder.target" ? std::optional(Values{Tensor::of_text("")}) : std::nullopt;
  if (hint == "coder.target")
    return Values{Scalar::logical(Call{hint, frame.target, arguments}.option(0) == "matlab")};
  if (Names{"coder.const", "coder.hdl.pipeline", "coder.ignoreConst", "coder.ignoreSize", "coder.nullcopy",
            "coder.unroll"}
          .contains(hint)) {
    if (!arguments[0].closure) return Values{arguments[0]};
    return call_closure(frame, *arguments[0].closure, {arguments.begin() + 1, arguments.end()}, count);
  }
  const Callee function =
      frame.session.sources.find_library_function("internal_hdl_" + hint.substr(hint.find('.') + 1));
  return root_of(hint) == "hdl" && function.routine ? std::optional(invoke(frame, function, arguments, count))
                                                    : std::nullopt;
}

// exist(name), or exist(name, kind).
Scalar existence(CallFrame& frame, const Values& arguments) {
  const std::optional<std::string> name = constant_text(frame.target, arguments[0]);
  const std::string kind = arguments.size() > 1 ? arguments[1].text().value_or("") : "";
  const bool is_asked_of_function =
      name && kind != "var" && !frame.is_variable(*name) && !frame.routine().assignments.contains(*name) &&
      (find_builtin(*name) || frame.session.sources.find_library_function(*name).routine ||
       frame.user_function(*name).routine);
  if (is_asked_of_function && kind != "builtin" && kind != "dir" && frame.user_function(*name).routine)
    return Scalar::number(2);
  if (!name || is_asked_of_function || kind == "file" || kind == "dir")
    refuse("unsupported-call", "exist is supported for variables and for your own functions alone",
           "Write it as exist('name', 'var').");
  if (parent_of(*name)) return convert(Scalar::logical(has_member(frame, *name)), Kind::F64);
  const Local* local = frame.scope.find(*name);
  Condition exists = local ? local->is_defined : frame.dropped.names().contains(*name);
  if (frame.scope.find(existence_flag(*name)))
    exists = exists && is_nonzero(frame.scope.read(existence_flag(*name)).at({}));
  Scalar number = convert(Scalar::logical(exists), Kind::F64);
  // The static part of the condition lets "if exist('v', 'var')" rule out the sizes at which v has no value.
  if (!exists.is_static()) number.truth = exists;
  return number;
}

}  // namespace

std::optional<Values> call_special(CallFrame& frame, const std::string& name, const Values& arguments,
                                   size_t count) {
  if (name == "nargin" || name == "nargout") {
    return Values{
        Scalar::counting(static_cast<int64_t>(name == "nargin" ? frame.argument_count : frame.result_count))};
  }
  if (parent_of(name)) return call_hint(frame, name, arguments, count);
  if (arguments.empty()) return std::nullopt;
  if (name == "exist") return Values{existence(frame, arguments)};
  if (name == "arrayfun" || name == "cellfun" || name == "structfun")
    return map_function(frame, name, arguments, count);
  if (name == "str2func") {
    const std::string function = constant_text(frame.target, arguments[0]).value_or("");
    if (!is_identifier(function))
      refuse("unsupported-call", "str2func needs the constant name of a function");
    return Values{make_closure(
        frame, frame.session.handles.emplace_back(Node{Node::Kind::Handle, frame.target.here, function}))};
  }
  if (name != "feval") return std::nullopt;
  const Values rest(arguments.begin() + 1, arguments.end());
  if (arguments[0].closure) return call_closure(frame, *arguments[0].closure, rest, count);
  if (!constant_text(frame.target, arguments[0]))
    refuse("unsupported-call", "feval needs a function handle or a constant name");
  return call_function(frame, *arguments[0].text(), rest, count);
}

}  // namespace kpnc::matlab
