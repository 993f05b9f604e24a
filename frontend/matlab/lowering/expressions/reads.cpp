#include "frontend/matlab/lowering/expressions/reads.hpp"

#include <fmt/core.h>

#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {

Tensor read_variable(CallFrame& frame, const Node& name, bool is_subscripted) {
  if (frame.tokens.contains(name.text)) return token_of(frame, name).value;
  frame.dropped.check_is_kept(name.text, frame.target.here);
  if (frame.scope.find(name.text)) return read_assigned(frame, name.text);
  // In a trial of a loop, a later attempt may find that an earlier iteration assigns the variable.
  if (frame.target.is_trial) return is_subscripted ? Tensor() : Tensor(Scalar::number(0));
  if (frame.routine().globals.contains(root_of(name.text))) {
    refuse(
        "undescribed", fmt::format("the global variable '{}' has no value here", name.text),
        fmt::format(
            "Describe it as if it were an argument, with --input or --arg {}=double. A value that lasts from "
            "call to call must be persistent.",
            name.text));
  }
  if (!frame.routine().has_parameter(root_of(name.text)))
    refuse("no-value", fmt::format("'{}' has no value here", name.text));
  if (frame.session.callers.size() > 1)
    refuse("undescribed", fmt::format("{} needs its argument '{}'", frame.routine().name, name.text));
  std::string others;
  for (const std::string& other : frame.routine().parameters) {
    if (other != root_of(name.text) && touches(frame.routine().mentioned, other) && !frame.scope.find(other))
      others += fmt::format("{} '{}'", others.empty() ? ", nor those of" : " and", other);
  }
  refuse("undescribed",
         fmt::format("the class and size of the argument '{}' are not known{}", name.text, others),
         fmt::format(
             "Describe it, as in --arg {0}=double or --arg {0}=uint8[H,W], or give its data with --input.",
             name.text));
}

Tensor read_assigned(CallFrame& frame, const std::string& name) {
  for (const std::string& whole : ancestors_of(name)) {
    check_is_there(frame, whole,
                   frame.scope.find(existence_flag(whole)) ? Strictness::Whole : Strictness::Array);
    frame.target.require(frame.scope.is_set(whole),
                         fmt::format("'{}' has no value here, since '{}' is []", name, whole));
  }
  if (frame.scope.find(name)->value.container) return read_whole(frame, name);
  if (parent_of(name)) check_is_there(frame, name, Strictness::Array);
  const Tensor value = frame.scope.read(name);
  const bool is_field = frame.routine().unassigned_fields.contains(name);
  if (value.closure || value.kind.type.kind == Kind::Opaque ||
      !(is_field || frame.scope.find(existence_flag(name))))
    return value;
  const Tensor is_set =
      is_field ? Scalar::logical(frame.scope.is_present(name)) : frame.scope.read(existence_flag(name));
  // The flag depends on counters alone, so the dataflow analysis reports a read that comes too early.
  if (is_set.effort.reads == 0) return value;
  Tensor result = elementwise(
      frame.target, {value, is_set}, [name](const std::vector<Scalar>& x, const RunTimeCheck& check) {
        return checked(x[0], !is_nonzero(x[1]), fmt::format("'{}' has no value here", name),
                       Reaction::StopInSoftware, check);
      });
  result.kind = value.kind;
  result.has_uncertain_class = value.has_uncertain_class;
  return result.with(value.realness);
}

Tensor read_whole(CallFrame& frame, const std::string& name) {
  check_is_there(frame, name, Strictness::Whole);
  if (!frame.scope.find(name)->value.container) return frame.scope.read(name);
  for (const std::string& member : names_inside(frame.dropped.names(), name))
    frame.dropped.check_is_kept(member, frame.target.here);
  for (const std::string& member : names_inside(frame.scope.locals, name)) {
    Condition is_fine = frame.scope.is_present(member);
    for (const std::string& whole : ancestors_of(member)) is_fine = is_fine || !frame.scope.is_set(whole);
    if (!is_fine.is_static()) frame.target.try_to_make_static(is_fine.expr());
    frame.target.require(is_fine.simplified(), fmt::format("'{}' has no value here", member));
  }
  return frame.scope.read(name);
}

void check_is_there(CallFrame& frame, const std::string& name, Strictness strictness) {
  const Local* local = frame.scope.find(name);
  if (!local) return;
  const std::string complaint = fmt::format("'{}' has no value here", name);
  if (strictness == Strictness::Whole || local->is_defined.constant() == false)
    frame.target.require(local->is_defined, complaint);
  if (strictness == Strictness::Whole && frame.scope.find(existence_flag(name)))
    frame.target.require(is_nonzero(frame.scope.read(existence_flag(name)).at({})).simplified(), complaint);
  // A field that is only ever assigned by its own name is checked as any variable is, in read_assigned.
  const Routine& routine = frame.routine();
  const std::optional<std::string> parent = parent_of(name);
  if (!parent || (strictness == Strictness::Array && !covers(routine.assignments, *parent) &&
                  !routine.has_parameter(root_of(name))))
    return;
  frame.target.require(frame.scope.is_present(name), complaint);
}

}  // namespace kpnc::matlab
