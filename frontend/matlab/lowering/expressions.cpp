// Expressions.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/lowering/lowering.hpp"
#include "frontend/matlab/lowering/tables.hpp"
#include "frontend/matlab/syntax/first_values.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/syntax/shorthands.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;

bool is_double_quoted(const Node& node) {
  if (node.kind != NodeKind::Text) return false;
  const std::string_view line = source_line(node.location);
  const auto column = static_cast<size_t>(node.location.column - 1);
  return column < line.size() && line[column] == '"';
}

// Whether the variable is a function handle, or has one among its members.
bool holds_function(const Locals& locals, const std::string& name) {
  return std::ranges::any_of(concerned({name}, locals), [&](const std::string& part) {
    return locals.contains(part) && locals.at(part).value.closure;
  });
}

// uint64(18446744073709551615) keeps the digits that a double would lose.
std::optional<Tensor> long_literal(const Node& application) {
  const std::string& function = application.children[0].text;
  if ((function != "int64" && function != "uint64") || application.children.size() != 2) return std::nullopt;
  const Node& number = application.children[1];
  if (number.kind != NodeKind::Number || number.text.find_first_not_of("0123456789") != std::string::npos)
    return std::nullopt;
  const Scalar digits =
      Scalar::of(make_constant(Kind::U64, {std::strtoull(number.text.c_str(), nullptr, 10)}));
  return convert(digits, function == "int64" ? Kind::I64 : Kind::U64);
}

}  // namespace

// What happens inside the library happens, for the user, at the call.
void Lowering::place(const Node& node) {
  if (!callee_.is_library) target_.here = node.location;
}

Tensor Lowering::evaluate(const Node& node) {
  const Values values = evaluate_many(node, 1);
  if (values.empty()) throw UserError("argument-count", target_.here, "this call has no result");
  return target_.tabulated(values[0]);
}

Values Lowering::evaluate_many(const Node& node, size_t count) {
  place(node);
  switch (node.kind) {
    case NodeKind::Number: return {Scalar::number(node.number)};
    case NodeKind::Imaginary: return {make_complex(Scalar::number(0), Scalar::number(node.number))};
    case NodeKind::Text: return {Tensor::of_text(node.text)};
    case NodeKind::Colon: return {Tensor::of_text(":")};
    case NodeKind::Name:
      if (is_part_of_value(node)) return evaluate_members(node);
      return is_variable(node.text) ? Values{read_variable(node, false)} : call(node.text, {}, count);
    case NodeKind::End:
      if (ends_.empty()) refuse("syntax", "'end' is not among the subscripts of an array");
      return {Scalar::counting(folded(ends_.back().shape, ends_.back().count)[ends_.back().position])};
    case NodeKind::Apply: return evaluate_application(node, count);
    case NodeKind::Operator:
      if (node.text == kHasFieldOperator) return {Scalar::logical(can_read(node.children[0].text))};
      return evaluate_operator(node);
    case NodeKind::AndAlso:
    case NodeKind::OrElse: return {Scalar::logical(evaluate_condition(node, false))};
    case NodeKind::Matrix: return {evaluate_brackets(node)};
    case NodeKind::Lambda:
    case NodeKind::Handle: return {make_closure(node)};
    case NodeKind::Cell: return {evaluate_cells(node)};
    case NodeKind::CellIndex:
    case NodeKind::Field: return evaluate_members(node);
    default: refuse("syntax", "'~' stands for an unwanted result, and has no value");
  }
}

bool Lowering::is_variable(const std::string& name) const {
  if (covers(scope_.locals, name) || token_names_.contains(name) || covers(dropped_, name)) return true;
  if (callee_.routine->has_parameter(root_of(name)) || callee_.routine->globals.contains(root_of(name)))
    return true;
  // A name that is assigned only later is a function until then, if there is one.
  return touches(callee_.routine->assignments, root_of(name)) && !find_builtin(name) &&
         !session_.sources.find_library_function(name).routine &&
         !session_.sources.find_user_function(name, *callee_.unit).routine;
}

Tensor Lowering::read_variable(const Node& name, bool is_subscripted) {
  if (token_names_.contains(name.text)) return token_of(name).value;
  check_is_kept(name.text, target_.here);
  if (scope_.find(name.text)) return read_assigned(name.text);
  // An earlier iteration may turn out to assign it.
  if (target_.is_trial) return is_subscripted ? Tensor() : Tensor(Scalar::number(0));
  if (callee_.routine->globals.contains(root_of(name.text))) {
    refuse(
        "undescribed", fmt::format("the global variable '{}' has no value here", name.text),
        fmt::format(
            "Describe it as if it were an argument, with --input or --arg {}=double. A value that lasts from "
            "call to call must be persistent.",
            name.text));
  }
  if (!callee_.routine->has_parameter(root_of(name.text)))
    refuse("no-value", fmt::format("'{}' has no value here", name.text));
  if (session_.callers.size() > 1)
    refuse("undescribed", fmt::format("{} needs its argument '{}'", callee_.routine->name, name.text));
  std::string others;
  for (const std::string& other : callee_.routine->parameters) {
    if (other != root_of(name.text) && touches(callee_.routine->mentioned, other) && !scope_.find(other))
      others += fmt::format("{} '{}'", others.empty() ? ", nor those of" : " and", other);
  }
  refuse("undescribed",
         fmt::format("the class and size of the argument '{}' are not known{}", name.text, others),
         fmt::format(
             "Describe it, as in --arg {0}=double or --arg {0}=uint8[H,W], or give its data with --input.",
             name.text));
}

Tensor Lowering::read_assigned(const std::string& name) {
  for (const std::string& whole : ancestors_of(name)) {
    check_is_there(whole, scope_.find(existence_flag(whole)) && !parent_of(whole) ? Strictness::Whole
                                                                                  : Strictness::Array);
    target_.require(scope_.is_set(whole),
                    fmt::format("'{}' has no value here, since '{}' is []", name, whole));
  }
  if (scope_.find(name)->value.container) return read_whole(name);
  if (parent_of(name)) check_is_there(name, Strictness::Array);
  const Tensor value = scope_.read(name);
  if (value.closure || value.kind.type.kind == Kind::Opaque || !scope_.find(existence_flag(name)))
    return value;
  const Tensor is_set = scope_.read(existence_flag(name));
  // Where counters decide it, the dataflow finds the fault.
  if (is_set.effort.reads == 0) return value;
  Tensor result =
      elementwise(target_, {value, is_set}, [name](const std::vector<Scalar>& x, const RunTimeCheck& check) {
        return checked(x[0], !is_nonzero(x[1]), fmt::format("'{}' has no value here", name),
                       Reaction::StopInSoftware, check);
      });
  result.kind = value.kind;
  result.has_uncertain_class = value.has_uncertain_class;
  return result.with(value.realness);
}

Values Lowering::evaluate_arguments(const Node& application) {
  Values arguments;
  for (size_t at = 1; at < application.children.size(); ++at) {
    for (Tensor& argument : evaluate_list(application.children[at])) arguments.push_back(std::move(argument));
  }
  place(application);
  return arguments;
}

bool Lowering::is_plain_find(const Node& node) {
  return node.kind == NodeKind::Apply && node.children.size() == 2 &&
         node.children[0].kind == NodeKind::Name && node.children[0].text == "find" && is_built_in("find");
}

Tensor Lowering::evaluate_lone_subscript(const Node& node) {
  if (!target_.is_program() || !is_plain_find(node)) return evaluate(node);
  const Values tested = evaluate_arguments(node);
  if (tested[0].effort.reads == 0 && !tested[0].kind.fi) return call("find", tested, 1)[0];
  return call_builtin("ne", target_, {tested[0], Scalar::number(0)}, 1)[0];
}

std::vector<Selector> Lowering::evaluate_selectors(const Node& application, const Shape& shape) {
  std::vector<Selector> selectors;
  // What `end` stands for depends on how many subscripts the lists give.
  std::map<const Node*, Values> lists;
  size_t count = application.children.size() - 1;
  for (const Node& subscript : std::span(application.children).subspan(1)) {
    if (is_part_of_value(subscript))
      count = count + (lists[&subscript] = evaluate_list(subscript)).size() - 1;
  }
  for (const Node& subscript : std::span(application.children).subspan(1)) {
    ends_.push_back({shape, selectors.size(), count});
    const Values values = lists.contains(&subscript) ? lists.at(&subscript)
                          : target_.has_regions() && is_range(subscript)
                              ? Values{evaluate_range(subscript, RangeUse::Subscript)}
                              : Values{count == 1 ? evaluate_lone_subscript(subscript) : evaluate(subscript)};
    ends_.pop_back();
    for (const Tensor& value : values) {
      if (!value.has_elements()) refuse("wrong-class", described(value) + " cannot be a subscript");
      selectors.push_back(value.text() == ":" ? Selector() : without_fi(value));
    }
  }
  place(application);
  return selectors;
}

Values Lowering::evaluate_application(const Node& node, size_t count) {
  const Node& base = node.children[0];
  const bool is_named = base.kind == NodeKind::Name;
  if (is_named && token_names_.contains(base.text)) return {token_of(node).value};
  if (is_named && !is_variable(base.text)) {
    if (const std::optional<Tensor> literal = long_literal(node)) return {*literal};
    if (const std::optional<Condition> is_empty = persistent_is_empty(tested_for_emptiness(node)))
      return {Scalar::logical(*is_empty)};
    if (const std::optional<Tensor> answer = ask_of_struct(node)) return {*answer};
    return call(base.text, evaluate_arguments(node), count);
  }
  const std::string name = is_named && !is_part_of_value(base) ? base.text : member_name(base).value_or("");
  if (const Local* local = scope_.find(name); local && is_struct(local->value)) {
    if (const std::optional<std::string> item = member_name(node)) return {read_assigned(*item)};
  }
  const Tensor source =
      name.empty() ? evaluate(base) : target_.tabulated(read_variable(name_node(name, base.location), true));
  if (source.closure) return call_closure(*source.closure, evaluate_arguments(node), count);
  const std::vector<Selector> selectors = evaluate_selectors(node, source.shape);
  if (session_.decisions.looks_up_tables && target_.is_program() && !name.empty() && !source.container) {
    if (const std::optional<Tensor> found = looked_up(target_, source, selectors, name)) return {*found};
  }
  return {subscripted(target_, source, selectors, name)};
}

// z .* conj(z), and z' * z for a vector, either way round.
bool Lowering::is_product_with_conjugate(const Node& node, const Tensor& product) {
  if (!product.kind.is_complex || (node.text != "times" && !(node.text == "mtimes" && product.is_scalar())))
    return false;
  const auto conjugates = [&](const Node& outer, const Node& inner) {
    const bool is_call = outer.kind == NodeKind::Apply && outer.children.size() == 2 &&
                         outer.children[0].kind == NodeKind::Name && outer.children[0].text == "conj" &&
                         is_built_in("conj");
    const bool is_transposed =
        outer.kind == NodeKind::Operator && outer.text == "ctranspose" && product.is_scalar();
    // A function of the user's may give another value at each call.
    const auto is_steady = [&](const std::string& name) {
      return is_variable(name) ? !holds_function(scope_.locals, name) : is_built_in(name);
    };
    return (is_call || is_transposed) && is_same_syntax(outer.children.back(), inner) &&
           std::ranges::all_of(names_in(inner), is_steady);
  };
  return conjugates(node.children[0], node.children[1]) || conjugates(node.children[1], node.children[0]);
}

Values Lowering::evaluate_operator(const Node& node) {
  Values operands;
  for (const Node& child : node.children) {
    // Sharing the operand shows that x*x is a square.
    const bool repeats =
        !operands.empty() && is_same_syntax(child, node.children[0]) && scope_.find(variable_of(child)) &&
        scope_.find(variable_of(child))->value.has_elements() && child.kind != NodeKind::Operator;
    // The methods of an inputParser take lists, as calls do.
    for (const Tensor& operand : repeats ? Values{operands[0]} : evaluate_list(child))
      operands.push_back(operand);
  }
  place(node);
  if ((node.text == "eq" || node.text == "ne" || node.text == "plus") &&
      std::ranges::any_of(node.children, is_double_quoted))
    session_.note("differs-from-matlab", target_.here,
                  "text in double quotes is an array of characters here, as in Octave, and not a string");
  if (operands.size() != node.children.size() && !node.text.starts_with("internal_parser_"))
    refuse("argument-count", "an operand here is a list of several values, or of none");
  if (std::optional<Values> results = call_on_frame(node.text, operands, 1)) return *results;
  if (has_container(operands)) return call_on_containers(node.text, operands, 1);
  // One element or none, as find(x, 1) gives, scales like a scalar.
  const auto scales = [&](size_t side) {
    return operands[side].is_scalar() ||
           (!operands[side].count().is_static() && operands[side].count().most() <= 1);
  };
  if (node.text == "mtimes" && scales(0) != scales(1) &&
      (operands[0].is_scalar() || operands[1].is_scalar() ||
       !holds(equal(operands[0].shape[1], operands[1].shape[0]))))
    return call_builtin("times", target_, operands, 1);
  // A division by a matrix solves a system of equations.
  const bool is_division = node.text == "mrdivide" || node.text == "mldivide";
  if (is_division && scales(node.text == "mrdivide" ? 1 : 0)) {
    return call_builtin(node.text.substr(1), target_, operands, 1);
  }
  if (node.text == "mpower" && scales(0) && scales(1)) return call_builtin("power", target_, operands, 1);
  if (find_builtin(node.text)) {
    const Tensor result = call_builtin(node.text, target_, operands, 1)[0];
    return {is_product_with_conjugate(node, result) ? result.with(Realness::Real) : result};
  }
  if (has_fi(operands)) refuse_fi(node.text);
  return invoke(session_.sources.find_library_function(node.text), operands, 1);
}

Tensor Lowering::evaluate_brackets(const Node& node) {
  Values rows;
  for (const Node& row : node.children) {
    Values parts;
    for (const Node& part : row.children) {
      for (Tensor& value : evaluate_list(part)) parts.push_back(std::move(value));
    }
    place(row);
    rows.push_back(concatenated(target_, 1, parts));
  }
  place(node);
  return concatenated(target_, 0, rows);
}

// Directly under `if` or `while`, & and | skip their second operand too if the first is a scalar.
Condition Lowering::evaluate_condition(const Node& node, bool is_tested) {
  const bool is_elementwise =
      is_tested && node.kind == NodeKind::Operator && (node.text == "and" || node.text == "or");
  if (node.kind != NodeKind::AndAlso && node.kind != NodeKind::OrElse && !is_elementwise) {
    return truth_of(target_, evaluate(node)).simplified();
  }
  const bool is_and = node.kind == NodeKind::AndAlso || node.text == "and";
  const Tensor left = evaluate(node.children[0]);
  if (is_elementwise && !left.is_scalar()) {
    return truth_of(target_, call_builtin(node.text, target_, {left, evaluate(node.children[1])}, 1)[0]);
  }
  const Condition first = truth_of(target_, left).simplified();
  Condition second = is_and;
  const OpenTest open(session_);
  target_.where(is_and ? first : !first,
                [&] { second = evaluate_condition(node.children[1], is_elementwise); });
  return (is_and ? first && second : first || second).simplified();
}

Tensor Lowering::make_closure(const Node& node) {
  auto closure = std::make_shared<Closure>(Closure{&node, callee_});
  for (std::string name : node.kind == NodeKind::Handle ? Names() : names_in(node)) {
    while (!scope_.find(name) && parent_of(name)) name = *parent_of(name);
    if (!scope_.find(name)) continue;
    const Routine& routine = *callee_.routine;
    const bool is_parameter = routine.has_parameter(root_of(name));
    const bool is_member = parent_of(name) || scope_.find(name)->value.container;
    // The function keeps the value of this moment.
    const bool may_change = (is_member ? touches(routine.assignments, name)
                                       : routine.assignments.count(name) > (is_parameter ? 0 : 1)) ||
                            (is_parameter && session_.callers.size() > 1 && !routine.results.empty());
    const Tensor value = scope_.find(name)->value.container ? read_whole(name) : scope_.read(name);
    closure->captured.emplace(name, with_leaves(value, [&](const Tensor& leaf) {
                                return may_change && leaf.effort.reads > 0 ? target_.snapshot(leaf, name)
                                                                           : leaf;
                              }));
  }
  Tensor handle = Scalar::number(0);
  handle.closure = closure;
  return handle;
}

}  // namespace kpnc::matlab
