#include "frontend/matlab/lowering/calls/calls.hpp"

#include "frontend/matlab/lowering/calls/built_in_calls.hpp"
#include "frontend/matlab/lowering/calls/invocation.hpp"
#include "frontend/matlab/lowering/calls/linked_calls.hpp"
#include "frontend/matlab/lowering/calls/single_rows.hpp"
#include "frontend/matlab/lowering/calls/special_calls.hpp"

namespace kpnc::matlab {

Values call_function(CallFrame& frame, const std::string& name, const Values& arguments, size_t count) {
  if (!frame.callee.is_library) {
    const Callee function = frame.user_function(name);
    if (function.routine)
      return frame.session.globals.around_call(frame,
                                               [&] { return invoke(frame, function, arguments, count); });
    if (frame.session.declarations.linked.contains(name)) {
      ExprPtr made;
      return {frame.target.snapshot(call_linked(frame, name, arguments, {Kind::I32}, made)[0], name)};
    }
    const bool asks_class =
        Names{"class", "isa", "islogical", "ischar", "isnumeric", "isfloat"}.contains(name);
    if (asks_class && !arguments.empty() && arguments[0].kind.may_be_logical_or_text)
      throw UncertainClass(frame.target.here);
  }
  if (std::optional<Values> results = call_special(frame, name, arguments, count)) return *results;
  if (!frame.callee.is_library && name.starts_with("internal_")) refuse_call(frame, name);
  if (std::optional<Values> results = reduce_either_way(frame, name, arguments, count)) return *results;
  return call_built_in(frame, name, arguments, count);
}

}  // namespace kpnc::matlab
