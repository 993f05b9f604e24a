// Fields, braces and the lists that they give.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/lowering/lowering.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/lexer.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;

// "a.b" as the field b of a.
Node as_field(const Node& name) {
  const std::string whole = parent_of(name.text).value();
  return field_node(name_node(whole, name.location),
                    {NodeKind::Text, name.location, name.text.substr(whole.size() + 1)});
}

[[noreturn]] void refuse_braces(const std::string& name, const Tensor& value) {
  refuse("wrong-class",
         fmt::format("{} is used as a cell array, but is {}", name.empty() ? "this" : "'" + name + "'",
                     described(value)),
         fmt::format(
             "An argument is a cell array if its cells are described, as in --arg '{}{{1}}=double[1,N]'.",
             name.empty() ? "c" : name));
}

}  // namespace

std::string Lowering::field_name(const Node& node) {
  if (node.kind == NodeKind::Text && is_identifier(node.text)) return node.text;
  const std::optional<std::string> name = constant_text(target_, evaluate(node));
  if (!name)
    throw NotStatic("not-constant", target_.here,
                    "the name of this field must be text that is known at compile time");
  if (!is_identifier(*name)) refuse("bad-field", fmt::format("'{}' cannot be the name of a field", *name));
  return *name;
}

std::optional<std::string> Lowering::member_name(const Node& node) {
  std::string name = node.text;
  if (node.kind != NodeKind::Name) {
    const bool is_part =
        node.kind == NodeKind::Field || node.kind == NodeKind::CellIndex || node.kind == NodeKind::Apply;
    const std::optional<std::string> whole = is_part ? member_name(node.children[0]) : std::nullopt;
    if (!whole) return std::nullopt;
    const Tensor outline = scope_.find(*whole)->value;
    if (!outline.container || is_cell(outline) != (node.kind == NodeKind::CellIndex)) return std::nullopt;
    if (node.kind == NodeKind::Field) {
      name = *whole + "." + field_name(node.children[1]);
    } else if (const auto position =
                   position_of_item(target_, outline.shape, evaluate_selectors(node, outline.shape))) {
      name = item_name(outline, *whole, *position);
    }
  }
  return scope_.find(name) ? std::optional(name) : std::nullopt;
}

bool Lowering::is_part_of_value(const Node& node) const {
  if (node.kind != NodeKind::Name) return node.kind == NodeKind::Field || node.kind == NodeKind::CellIndex;
  if (scope_.find(node.text) || !covers(scope_.locals, node.text) || covers(dropped_, node.text))
    return false;
  // An earlier iteration may turn out to assign it.
  return !target_.is_trial || !callee_.routine->assignments.contains(node.text);
}

Values Lowering::evaluate_list(const Node& node) {
  if (!is_part_of_value(node)) return {evaluate(node)};
  Values all = evaluate_many(node, 1);
  for (Tensor& value : all) value = target_.tabulated(value);
  return all;
}

Values Lowering::evaluate_members(const Node& node) {
  if (node.kind == NodeKind::Name) return evaluate_members(as_field(node));
  if (const std::optional<std::string> name = member_name(node))
    return {read_variable(name_node(*name, node.location), false)};
  if (node.kind == NodeKind::Field) return evaluate_field(node);
  const std::string name = member_name(node.children[0]).value_or("");
  const Tensor cells = evaluate(node.children[0]);
  if (!is_cell(cells)) refuse_braces(name, cells);
  return items_of(subscripted(target_, cells, evaluate_selectors(node, cells.shape), name));
}

Values Lowering::evaluate_field(const Node& node) {
  const std::string field = field_name(node.children[1]);
  const std::optional<std::string> owner = member_name(node.children[0]);
  const Tensor whole = surely_set(target_, evaluate(node.children[0]));
  place(node);
  if (whole.kind.fi && field == "bin") return call("bin", {whole}, 1);
  if (whole.kind.fi) return {property_of(target_, whole, field)};
  const std::string name = owner ? *owner + "." + field : field;
  const bool is_argument =
      owner && session_.callers.size() == 1 && callee_.routine->has_parameter(root_of(*owner));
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

Tensor Lowering::evaluate_cells(const Node& node) {
  Values rows = {cell_row({})};
  for (const Node& row : node.children) {
    Values members;
    for (const Node& part : row.children) {
      for (const Tensor& member : evaluate_list(part)) members.push_back(member);
    }
    rows.push_back(cell_row(std::move(members)));
  }
  place(node);
  return concatenated(target_, 0, rows);
}

Condition Lowering::has_member(const std::string& name) {
  session_.looks_at_fields = true;
  return covers(dropped_, name) ? true : scope_.is_present(name);
}

// Reading the whole struct would demand a value of each field.
std::optional<Tensor> Lowering::ask_of_struct(const Node& call) {
  const std::string& function = call.children[0].text;
  const size_t count = function == "isfield" ? 2 : function == "isempty" || function == "isstruct" ? 1 : 0;
  if (count == 0 || call.children.size() != count + 1 || !is_built_in(function)) return std::nullopt;
  const std::optional<std::string> name = member_name(call.children[1]);
  if (!name || !is_one_struct(scope_.find(*name)->value)) return std::nullopt;
  check_is_there(*name, Strictness::Whole);
  if (count == 1)
    return Scalar::logical(function == "isempty" ? !scope_.is_set(*name) : scope_.is_set(*name));
  const std::optional<std::string> field = constant_text(target_, evaluate(call.children[2]));
  if (!field) return std::nullopt;
  return Scalar::logical(is_identifier(*field) ? has_member(*name + "." + *field) : false);
}

// For the try of "try, a = s.x; catch". What is no field of a struct is left to the statement itself.
Condition Lowering::can_read(const std::string& name) {
  for (const std::string& whole : ancestors_of(name)) {
    const Local* local = scope_.find(whole);
    if (local && (local->value.kind.fi || (is_struct(local->value) && !is_one_struct(local->value))))
      return true;
  }
  return is_variable(name) ? has_member(name) : true;
}

void Lowering::check_is_there(const std::string& name, Strictness strictness) {
  const Local* local = scope_.find(name);
  if (!local) return;
  const std::string complaint = fmt::format("'{}' has no value here", name);
  if (strictness == Strictness::Whole || local->is_defined.constant() == false)
    target_.require(local->is_defined, complaint);
  if (strictness == Strictness::Whole && !parent_of(name) && scope_.find(existence_flag(name)))
    target_.require(is_nonzero(scope_.read(existence_flag(name)).at({})).simplified(), complaint);
  // A field that is only ever assigned by its own name is checked as any variable is.
  const Routine& routine = *callee_.routine;
  const std::optional<std::string> parent = parent_of(name);
  if (!parent || (strictness == Strictness::Array && !covers(routine.assignments, *parent) &&
                  !routine.has_parameter(root_of(name))))
    return;
  target_.require(scope_.is_present(name), complaint);
}

Tensor Lowering::read_whole(const std::string& name) {
  check_is_there(name, Strictness::Whole);
  if (!scope_.find(name)->value.container) return scope_.read(name);
  for (const std::string& member : names_inside(dropped_, name)) check_is_kept(member, target_.here);
  for (const std::string& member : names_inside(scope_.locals, name)) {
    Condition is_fine = scope_.is_present(member);
    for (const std::string& whole : ancestors_of(member)) is_fine = is_fine || !scope_.is_set(whole);
    if (!is_fine.is_static()) target_.try_to_make_static(is_fine.expr());
    target_.require(is_fine.simplified(), fmt::format("'{}' has no value here", member));
  }
  return scope_.read(name);
}

// Makes room for one item in a cell array or an array of structs.
std::string Lowering::make_item(const Node& target) {
  const bool has_braces = target.kind == NodeKind::CellIndex;
  const std::string whole = make_member(target.children[0]);
  const Local* local = scope_.find(whole);
  if (!local || is_void(local->value) || scope_.is_set(whole).constant() == false) {
    scope_.assign(whole, has_braces ? cell_row({}) : with_items(struct_value({}, {}), {0, 0}, {}));
  }
  const Tensor outline = scope_.find(whole)->value;
  if (has_braces && !is_cell(outline)) refuse_braces(whole, outline);
  if (!has_braces && !is_struct(outline))
    refuse("wrong-class", fmt::format("'{}' is {}, whose elements have no fields or cells to assign", whole,
                                      described(outline)));
  const std::vector<Selector> selectors = evaluate_selectors(target, outline.shape);
  if (!position_of_item(target_, outline.shape, selectors)) {
    const Tensor blank = has_braces ? cell_row({Tensor()}) : struct_value({}, {});
    scope_.assign(whole,
                  with_assigned_items(target_, surely_set(target_, read_whole(whole)), selectors, blank));
  }
  const Tensor& grown = scope_.find(whole)->value;
  const std::optional<int64_t> position = position_of_item(target_, grown.shape, selectors);
  if (!position)
    refuse("argument-count", fmt::format("this assigns one value to several members of '{}'", whole),
           "Use deal.");
  return item_name(grown, whole, *position);
}

std::string Lowering::make_member(const Node& target) {
  if (target.kind == NodeKind::Name) {
    const std::optional<std::string> parent = parent_of(target.text);
    return parent && target.text[parent->size()] == '.' ? make_member(as_field(target)) : target.text;
  }
  if (target.kind != NodeKind::Field) return make_item(target);
  const std::string field = field_name(target.children[1]);
  const std::string whole = make_member(target.children[0]);
  scope_.add_field(whole, field);
  return whole + "." + field;
}

// A field that is missing on some paths grows from nothing there, whatever its home holds from the others.
void Lowering::forget_absent_elements(const std::string& name) {
  const std::optional<Storage> home = scope_.find(name)->home;
  const bool is_growable = home && home->layout.is_growable;
  const auto is_optional = [&](const std::string& whole) { return scope_.is_optional(whole); };
  // Where paths meet, one that grows counts as [] already.
  if (is_growable && std::ranges::none_of(ancestors_of(name), is_optional)) return;
  const Condition is_there = scope_.is_present(name);
  if (is_there.constant() == true) return;
  if (!is_growable && is_there.constant() != false && !target_.has_regions())
    throw NotStatic("class-varies", target_.here,
                    fmt::format("whether there is a '{}' here depends on the path taken", name));
  // A persistent buffer keeps its fixed size, which hardware needs.
  if (!is_growable && !is_there.constant() && covers(callee_.routine->persistent, name))
    return target_.require(is_there, fmt::format("'{}' has no value here", name));
  const Names& only = *session_.lone_names.insert({name}).first;
  branch_and_join(!is_there, only, only, [&] { scope_.assign(name, Tensor()); }, {});
  scope_.locals[name].is_defined = true;
}

void Lowering::assign_member(const Node& target, const Tensor& value) {
  const std::optional<std::string> owner = target.kind == NodeKind::Field || target.kind == NodeKind::Apply
                                               ? member_name(target.children[0])
                                               : std::nullopt;
  if (target.kind == NodeKind::Field && owner && scope_.find(*owner)->value.kind.fi) {
    const Values operands = {read_assigned(*owner), Tensor::of_text(field_name(target.children[1])), value};
    return scope_.assign(*owner, call_builtin("internal_with_property", target_, operands, 1)[0]);
  }
  if (target.kind != NodeKind::Apply) return scope_.assign(make_member(target), value);
  if (owner) forget_absent_elements(*owner);
  const std::string name = make_member(target.children[0]);
  const Tensor old = scope_.find(name) && scope_.find(name)->value.container
                         ? surely_set(target_, read_whole(name))
                         : scope_.read_or_empty(name);
  const std::vector<Selector> selectors = evaluate_selectors(target, old.shape);
  if (!old.container && !value.container) return scope_.assign_elements(name, selectors, value);
  if (!old.container && !is_void(old))
    refuse("wrong-class", fmt::format("{} cannot be an element of '{}', which is {}", described(value), name,
                                      described(old)));
  const Tensor given = surely_set(target_, value);
  scope_.assign(name, with_assigned_items(target_, old.container ? old : with_items(given, {0, 0}, {}),
                                          selectors, given));
}

std::vector<Node> Lowering::listed_targets(const std::vector<Node>& targets) {
  std::vector<Node> listed;
  for (const Node& target : targets) {
    if (const Local* whole = scope_.find(parent_of(target.text).value_or(""));
        whole && is_struct(whole->value) && !is_one_struct(whole->value))
      refuse("bad-field", fmt::format("this assigns a field of each struct of '{}'", *parent_of(target.text)),
             "Assign them in a loop, as in s(k).x = 1.");
    if (target.kind != NodeKind::CellIndex || covers(dropped_, variable_of(target))) {
      listed.push_back(target);
      continue;
    }
    const std::optional<std::string> whole = member_name(target.children[0]);
    const Shape shape = whole ? scope_.find(*whole)->value.shape : Shape{0, 0};
    const std::vector<Selector> selectors = evaluate_selectors(target, shape);
    std::vector<Node> each = {{NodeKind::CellIndex, target.location, "", {target.children[0]}}};
    for (size_t at = 0; at < selectors.size(); ++at) {
      const std::vector<Node> shorter = std::exchange(each, {});
      for (const int64_t position :
           chosen_positions(target_, selectors[at], folded(shape, selectors.size())[at])) {
        for (const Node& start : shorter)
          each.emplace_back(start).children.push_back(
              {NodeKind::Number, target.location, "", {}, static_cast<double>(position)});
      }
    }
    listed.insert(listed.end(), each.begin(), each.end());
  }
  return listed;
}

}  // namespace kpnc::matlab
