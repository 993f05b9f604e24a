#include "frontend/matlab/lowering/calls/special_calls.hpp"

#include <fmt/core.h>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/lowering/calls/built_in_calls.hpp"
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

// nargin(f) or nargout(f): how many f declares. The count is negated if it ends in varargin or varargout.
int64_t declared_count(CallFrame& frame, const std::string& name, const Tensor& function) {
  const Node* source = function.closure ? function.closure->source : nullptr;
  if (source && source->kind == Node::Kind::Lambda) {
    if (name == "nargout") return -1;
    const int64_t count = std::ssize(source->children) - 1;
    return count > 0 && source->children.back().text == "varargin" ? -count : count;
  }
  const Routine* routine =
      source ? frame.session.sources.find_user_function(source->text, *function.closure->home.unit).routine
             : frame.user_function(constant_text(frame.target, function).value_or("")).routine;
  if (!routine)
    refuse("unsupported-call", name + " of a function is supported for your own functions alone",
           "Write the count as a number.");
  if (name == "nargin") return std::ssize(routine->parameters) * (routine->has_varargin() ? -1 : 1);
  return std::ssize(routine->results) * (routine->has_varargout() ? -1 : 1);
}

// narginchk(least, most) or nargoutchk(least, most).
void check_count(CallFrame& frame, const std::string& name, const Values& limits) {
  const bool is_input = name == "narginchk";
  const Scalar count =
      Scalar::counting(static_cast<int64_t>(is_input ? frame.argument_count : frame.result_count));
  const auto stop_if = [&](Op comparison, const Tensor& limit, const char* fault) {
    frame.target.branch(compare(comparison, count, frame.target.to_scalar(limit, "a limit of " + name)), [&] {
      frame.target.raise(fmt::format("the kernel stops here: {} is called with too {} {}",
                                     frame.routine().name, fault, is_input ? "arguments" : "results"));
    });
  };
  const bool is_kernel = frame.session.callers.size() == 1 && frame.session.open_tests == 0;
  if (is_input && is_kernel && limits[0].uniform > count.constant()) {
    refuse("undescribed",
           fmt::format("{} needs {} arguments, and {} are described", frame.routine().name,
                       *limits[0].uniform, frame.argument_count),
           "Describe each with --arg, or give its data with --input.");
  }
  stop_if(Op::Lt, limits[0], "few");
  stop_if(Op::Gt, limits[1], "many");
}

// internal_sized(value, rows, columns), for the size in an `arguments` block, with -1 for ':'. As in MATLAB,
// a scalar is repeated to fill that size, and a vector is turned to lie along it.
Tensor with_declared_size(CallFrame& frame, const Values& arguments) {
  const Tensor& value = arguments[0];
  const double rows = arguments[1].uniform.value(), columns = arguments[2].uniform.value();
  if (value.closure || value.shape.size() > 2) return value;
  if (value.is_scalar())
    return rows < 0 || columns < 0 ? value : call_built_in(frame, "repmat", arguments, 1)[0];
  const bool lies_across = (rows == 1 && value.shape[1].is(1)) || (columns == 1 && value.shape[0].is(1));
  return lies_across ? call_built_in(frame, "transpose", {value}, 1)[0] : value;
}

}  // namespace

std::optional<Values> call_special(CallFrame& frame, const std::string& name, const Values& arguments,
                                   size_t count) {
  if (name == "nargin" || name == "nargout") {
    if (!arguments.empty()) return Values{Scalar::counting(declared_count(frame, name, arguments[0]))};
    return Values{
        Scalar::counting(static_cast<int64_t>(name == "nargin" ? frame.argument_count : frame.result_count))};
  }
  if (parent_of(name)) return call_hint(frame, name, arguments, count);
  if (arguments.empty()) return std::nullopt;
  if ((name == "narginchk" || name == "nargoutchk") && arguments.size() == 2) {
    check_count(frame, name, arguments);
    return Values{};
  }
  if (name == "internal_sized") return Values{with_declared_size(frame, arguments)};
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
