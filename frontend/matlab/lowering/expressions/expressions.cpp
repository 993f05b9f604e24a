#include "frontend/matlab/lowering/expressions/expressions.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/lowering/calls/calls.hpp"
#include "frontend/matlab/lowering/calls/closures.hpp"
#include "frontend/matlab/lowering/expressions/members.hpp"
#include "frontend/matlab/lowering/expressions/operators.hpp"
#include "frontend/matlab/lowering/expressions/reads.hpp"
#include "frontend/matlab/lowering/expressions/selectors.hpp"
#include "frontend/matlab/lowering/expressions/tables.hpp"
#include "frontend/matlab/syntax/first_values.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/syntax/shorthands.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;

// uint64(18446744073709551615) keeps the digits that a double would lose.
std::optional<Tensor> long_literal(const Node& application) {
  const std::string& function = application.children[0].text;
  if ((function != "int64" && function != "uint64") || application.children.size() != 2) return std::nullopt;
  const Node& given = application.children[1];
  const bool is_negative = given.kind == NodeKind::Operator && given.text == "uminus" && function == "int64";
  const Node& number = is_negative ? given.children[0] : given;
  if (number.kind != NodeKind::Number || number.text.find_first_not_of("0123456789") != std::string::npos)
    return std::nullopt;
  if (is_negative) return Scalar::of(make_int64(std::strtoll(("-" + number.text).c_str(), nullptr, 10)));
  const Scalar digits =
      Scalar::of(make_constant(Kind::U64, {std::strtoull(number.text.c_str(), nullptr, 10)}));
  return convert(digits, function == "int64" ? Kind::I64 : Kind::U64);
}

// Only exist('a') with the name written out makes the analysis of flow keep track of whether a has a value.
void check_name_is_written(CallFrame& frame, const Node& call, const Values& arguments) {
  if (arguments.empty() || call.children[1].kind == NodeKind::Text || !frame.is_built_in("exist")) return;
  const std::string name = constant_text(frame.target, arguments[0]).value_or("");
  if (!touches(frame.routine().assignments, root_of(name))) return;
  refuse("unsupported-call", fmt::format("exist is given the name of the variable '{}' as a value", name),
         fmt::format("Write it as exist('{}', 'var').", name));
}

// f(...) calls a function or a handle, or subscripts an array.
Values evaluate_application(CallFrame& frame, const Node& node, size_t count) {
  const Node& base = node.children[0];
  const bool is_named = base.kind == NodeKind::Name;
  if (is_named && frame.tokens.contains(base.text)) return {token_of(frame, node).value};
  if (is_named && !frame.is_variable(base.text)) {
    if (const std::optional<Tensor> literal = long_literal(node)) return {*literal};
    if (const std::optional<Condition> is_empty =
            frame.session.persistent.is_empty(frame, tested_for_emptiness(node)))
      return {Scalar::logical(*is_empty)};
    if (const std::optional<Tensor> answer = ask_of_struct(frame, node)) return {*answer};
    const Values arguments = evaluate_arguments(frame, node);
    if (base.text == "exist") check_name_is_written(frame, node, arguments);
    return call_function(frame, base.text, arguments, count);
  }
  const std::string name =
      is_named && !is_part_of_value(frame, base) ? base.text : member_name(frame, base).value_or("");
  if (const Local* local = frame.scope.find(name); local && is_struct(local->value)) {
    if (const std::optional<std::string> item = member_name(frame, node))
      return {read_assigned(frame, *item)};
  }
  const Tensor source =
      name.empty() ? evaluate(frame, base)
                   : frame.target.tabulated(read_variable(frame, name_node(name, base.location), true));
  if (source.closure) return call_closure(frame, *source.closure, evaluate_arguments(frame, node), count);
  const std::vector<Selector> selectors = evaluate_selectors(frame, node, source.shape);
  if (frame.session.decisions.looks_up_tables && frame.target.is_program() && !name.empty() &&
      !source.container) {
    if (const std::optional<Tensor> found = looked_up(frame.target, source, selectors, name)) return {*found};
  }
  return {subscripted(frame.target, source, selectors, name)};
}

Tensor evaluate_brackets(CallFrame& frame, const Node& node) {
  Values rows;
  for (const Node& row : node.children) {
    Values parts;
    for (const Node& part : row.children) {
      for (Tensor& value : evaluate_list(frame, part)) parts.push_back(std::move(value));
    }
    frame.place(row);
    rows.push_back(concatenated(frame.target, 1, parts));
  }
  frame.place(node);
  return concatenated(frame.target, 0, rows);
}

Tensor evaluate_cells(CallFrame& frame, const Node& node) {
  Values rows = {cell_row({})};
  for (const Node& row : node.children) {
    Values members;
    for (const Node& part : row.children) {
      for (const Tensor& member : evaluate_list(frame, part)) members.push_back(member);
    }
    rows.push_back(cell_row(std::move(members)));
  }
  frame.place(node);
  return concatenated(frame.target, 0, rows);
}

}  // namespace

Tensor evaluate(CallFrame& frame, const Node& node) {
  const Values values = evaluate_many(frame, node, 1);
  if (values.empty()) throw UserError("argument-count", frame.target.here, "this call has no result");
  return frame.target.tabulated(values[0]);
}

Values evaluate_many(CallFrame& frame, const Node& node, size_t count) {
  frame.place(node);
  switch (node.kind) {
    case NodeKind::Number: return {Scalar::number(node.number)};
    case NodeKind::Imaginary: return {make_complex(Scalar::number(0), Scalar::number(node.number))};
    case NodeKind::Text: return {Tensor::of_text(node.text)};
    case NodeKind::Colon: return {Tensor::of_text(":")};
    case NodeKind::Name:
      if (is_part_of_value(frame, node)) return evaluate_members(frame, node);
      return frame.is_variable(node.text) ? Values{read_variable(frame, node, false)}
                                          : call_function(frame, node.text, {}, count);
    case NodeKind::End:
      if (frame.ends.empty()) refuse("syntax", "'end' is not among the subscripts of an array");
      return {Scalar::counting(
          folded(frame.ends.back().shape, frame.ends.back().count)[frame.ends.back().position])};
    case NodeKind::Apply: return evaluate_application(frame, node, count);
    case NodeKind::Operator:
      if (node.text == kHasFieldOperator) return {Scalar::logical(can_read(frame, node.children[0].text))};
      return evaluate_operator(frame, node);
    case NodeKind::AndAlso:
    case NodeKind::OrElse: return {Scalar::logical(evaluate_condition(frame, node, false))};
    case NodeKind::Matrix: return {evaluate_brackets(frame, node)};
    case NodeKind::Lambda:
    case NodeKind::Handle: return {make_closure(frame, node)};
    case NodeKind::Cell: return {evaluate_cells(frame, node)};
    case NodeKind::CellIndex:
    case NodeKind::Field: return evaluate_members(frame, node);
    default: refuse("syntax", "'~' stands for an unwanted result, and has no value");
  }
}

Values evaluate_list(CallFrame& frame, const Node& node) {
  if (!is_part_of_value(frame, node)) return {evaluate(frame, node)};
  Values all = evaluate_many(frame, node, 1);
  for (Tensor& value : all) value = frame.target.tabulated(value);
  return all;
}

Values evaluate_arguments(CallFrame& frame, const Node& application) {
  Values arguments;
  for (size_t at = 1; at < application.children.size(); ++at) {
    for (Tensor& argument : evaluate_list(frame, application.children[at]))
      arguments.push_back(std::move(argument));
  }
  frame.place(application);
  return arguments;
}

}  // namespace kpnc::matlab
