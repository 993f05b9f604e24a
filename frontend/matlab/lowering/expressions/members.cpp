#include "frontend/matlab/lowering/expressions/members.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/lowering/calls/calls.hpp"
#include "frontend/matlab/lowering/calls/stateful_calls.hpp"
#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/expressions/reads.hpp"
#include "frontend/matlab/lowering/expressions/selectors.hpp"
#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/syntax/lexer.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;

Values evaluate_field(CallFrame& frame, const Node& node) {
  const std::string field = field_name(frame, node.children[1]);
  const std::optional<std::string> owner = member_name(frame, node.children[0]);
  const Tensor whole = surely_set(frame.target, evaluate(frame, node.children[0]));
  frame.place(node);
  if (whole.kind.fi && field == "bin") return call_function(frame, "bin", {whole}, 1);
  if (whole.kind.fi) return {property_of(frame.target, whole, field)};
  const std::string name = owner ? *owner + "." + field : field;
  const bool is_argument =
      owner && frame.session.callers.size() == 1 && frame.routine().has_parameter(root_of(*owner));
  if (!is_struct(whole)) {
    refuse("no-value",
           fmt::format("'{}' has no value here, since what is before the dot is {}", name, described(whole)),
           fmt::format(
               "Only a struct has fields, and only a fi has properties. To make an argument one, write --arg "
               "{}=double or --arg x=fi(1,16,15).",
               owner ? name : "s." + field));
  }
  if (std::ranges::count(whole.container->fields, field) == 0) {
    refuse(
        "bad-field", fmt::format("{} has no field '{}'", owner ? "'" + *owner + "'" : "this struct", field),
        is_argument ? fmt::format("Describe it, as in --arg {}=double, or give its data with --input.", name)
                    : "");
  }
  Values members;
  for (const Tensor& one : items_of(whole)) members.push_back(*field_of(one, field));
  return members;
}

}  // namespace

bool is_part_of_value(const CallFrame& frame, const Node& node) {
  if (node.kind != NodeKind::Name) return node.kind == NodeKind::Field || node.kind == NodeKind::CellIndex;
  if (frame.scope.find(node.text) || !covers(frame.scope.locals, node.text) ||
      frame.dropped.includes(node.text))
    return false;
  // In a trial of a loop, a later attempt may find that an earlier iteration assigns the field.
  return !frame.target.is_trial || !frame.routine().assignments.contains(node.text);
}

Values evaluate_members(CallFrame& frame, const Node& node) {
  if (node.kind == NodeKind::Name) return evaluate_members(frame, as_field(node));
  if (const std::optional<std::string> name = member_name(frame, node))
    return {read_variable(frame, name_node(*name, node.location), false)};
  if (node.kind == NodeKind::Field) return evaluate_field(frame, node);
  const std::string name = member_name(frame, node.children[0]).value_or("");
  const Tensor cells = evaluate(frame, node.children[0]);
  if (!is_cell(cells)) refuse_braces(name, cells);
  return items_of(subscripted(frame.target, cells, evaluate_selectors(frame, node, cells.shape), name));
}

std::optional<std::string> member_name(CallFrame& frame, const Node& node) {
  std::string name = node.text;
  if (node.kind != NodeKind::Name) {
    const bool is_part =
        node.kind == NodeKind::Field || node.kind == NodeKind::CellIndex || node.kind == NodeKind::Apply;
    const std::optional<std::string> whole = is_part ? member_name(frame, node.children[0]) : std::nullopt;
    if (!whole) return std::nullopt;
    const Tensor outline = frame.scope.find(*whole)->value;
    if (!outline.container || is_cell(outline) != (node.kind == NodeKind::CellIndex)) return std::nullopt;
    // Callers ask for the same name several times, and each time its subscripts are evaluated.
    for (size_t at = 1; at < node.children.size(); ++at) {
      if (const std::optional<std::string> function = calls_with_state(frame, node.children[at]))
        refuse("unsupported-syntax",
               fmt::format("{} keeps state, and chooses a member of '{}'", *function, *whole),
               "Assign its result to a variable, in a statement of its own.");
    }
    if (node.kind == NodeKind::Field) {
      name = *whole + "." + field_name(frame, node.children[1]);
    } else if (const auto position = position_of_item(frame.target, outline.shape,
                                                      evaluate_selectors(frame, node, outline.shape))) {
      name = item_name(outline, *whole, *position);
    }
  }
  return frame.scope.find(name) ? std::optional(name) : std::nullopt;
}

std::string field_name(CallFrame& frame, const Node& node) {
  if (node.kind == NodeKind::Text && is_identifier(node.text)) return node.text;
  const std::optional<std::string> name = constant_text(frame.target, evaluate(frame, node));
  if (!name)
    throw NotStatic("not-constant", frame.target.here,
                    "the name of this field must be text that is known at compile time");
  if (!is_identifier(*name)) refuse("bad-field", fmt::format("'{}' cannot be the name of a field", *name));
  return *name;
}

Node as_field(const Node& name) {
  const std::string whole = parent_of(name.text).value();
  return field_node(name_node(whole, name.location),
                    {NodeKind::Text, name.location, name.text.substr(whole.size() + 1)});
}

Condition has_member(CallFrame& frame, const std::string& name) {
  frame.session.looks_at_fields = true;
  return frame.dropped.includes(name) ? true : frame.scope.is_present(name);
}

std::optional<Tensor> ask_of_struct(CallFrame& frame, const Node& call) {
  const std::string& function = call.children[0].text;
  const size_t count = function == "isfield" ? 2 : function == "isempty" || function == "isstruct" ? 1 : 0;
  if (count == 0 || call.children.size() != count + 1 || !frame.is_built_in(function)) return std::nullopt;
  const std::optional<std::string> name = member_name(frame, call.children[1]);
  if (!name || !is_one_struct(frame.scope.find(*name)->value)) return std::nullopt;
  check_is_there(frame, *name, Strictness::Whole);
  if (count == 1)
    return Scalar::logical(function == "isempty" ? !frame.scope.is_set(*name) : frame.scope.is_set(*name));
  const std::optional<std::string> field = constant_text(frame.target, evaluate(frame, call.children[2]));
  if (!field) return std::nullopt;
  return Scalar::logical(is_identifier(*field) ? has_member(frame, *name + "." + *field) : false);
}

Condition can_read(CallFrame& frame, const std::string& name) {
  for (const std::string& whole : ancestors_of(name)) {
    const Local* local = frame.scope.find(whole);
    if (local && (local->value.kind.fi || (is_struct(local->value) && !is_one_struct(local->value))))
      return true;
  }
  return frame.is_variable(name) ? has_member(frame, name) : true;
}

void refuse_braces(const std::string& name, const Tensor& value) {
  refuse("wrong-class",
         fmt::format("{} is used as a cell array, but is {}", name.empty() ? "this" : "'" + name + "'",
                     described(value)),
         fmt::format(
             "An argument is a cell array if its cells are described, as in --arg '{}{{1}}=double[1,N]'.",
             name.empty() ? "c" : name));
}

}  // namespace kpnc::matlab
