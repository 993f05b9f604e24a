#include "frontend/matlab/lowering/statements/member_assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/lowering/expressions/members.hpp"
#include "frontend/matlab/lowering/expressions/reads.hpp"
#include "frontend/matlab/lowering/expressions/selectors.hpp"
#include "frontend/matlab/lowering/statements/branches.hpp"
#include "frontend/matlab/lowering/variables/element_assignment.hpp"
#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;

// As make_member, for one item of a cell array or an array of structs: c{k} or s(k).
std::string make_item(CallFrame& frame, const Node& target) {
  const bool has_braces = target.kind == NodeKind::CellIndex;
  const std::string whole = make_member(frame, target.children[0]);
  const Local* local = frame.scope.find(whole);
  if (!local || is_void(local->value) || frame.scope.is_set(whole).constant() == false) {
    frame.scope.assign(whole, has_braces ? cell_row({}) : with_items(struct_value({}, {}), {0, 0}, {}));
  }
  const Tensor outline = frame.scope.find(whole)->value;
  if (has_braces && !is_cell(outline)) refuse_braces(whole, outline);
  if (!has_braces && !is_struct(outline))
    refuse("wrong-class", fmt::format("'{}' is {}, whose elements have no fields or cells to assign", whole,
                                      described(outline)));
  const std::vector<Selector> selectors = evaluate_selectors(frame, target, outline.shape);
  if (!position_of_item(frame.target, outline.shape, selectors)) {
    const Tensor blank = has_braces ? cell_row({Tensor()}) : struct_value({}, {});
    frame.scope.assign(whole,
                       with_assigned_items(frame.target, surely_set(frame.target, read_whole(frame, whole)),
                                           selectors, blank));
  }
  const Tensor& grown = frame.scope.find(whole)->value;
  const std::optional<int64_t> position = position_of_item(frame.target, grown.shape, selectors);
  if (!position)
    refuse("argument-count", fmt::format("this assigns one value to several members of '{}'", whole),
           "Use deal.");
  return item_name(grown, whole, *position);
}

// Prepares for s.x(k) = v. On the paths where s has no field x, that starts from [], although its home may
// hold elements from another path.
void forget_absent_elements(CallFrame& frame, const std::string& name) {
  const std::optional<Storage> home = frame.scope.find(name)->home;
  const bool is_growable = home && home->layout.is_growable;
  const auto is_optional = [&](const std::string& whole) { return frame.scope.is_optional(whole); };
  // A growable variable that one path lacks was made [] where the paths met.
  if (is_growable && std::ranges::none_of(ancestors_of(name), is_optional)) return;
  const Condition is_there = frame.scope.is_present(name);
  if (is_there.constant() == true) return;
  if (!is_growable && is_there.constant() != false && !frame.target.has_regions())
    throw NotStatic("class-varies", frame.target.here,
                    fmt::format("whether there is a '{}' here depends on the path taken", name));
  // A persistent buffer keeps its fixed size, which hardware needs.
  if (!is_growable && !is_there.constant() && covers(frame.routine().persistent, name))
    return frame.target.require(is_there, fmt::format("'{}' has no value here", name));
  const Names& only = *frame.session.single_names.insert({name}).first;
  branch_and_join(frame, !is_there, only, only, [&] { frame.scope.assign(name, Tensor()); }, {});
  frame.scope.locals[name].is_defined = true;
}

}  // namespace

std::string make_member(CallFrame& frame, const Node& target) {
  if (target.kind == NodeKind::Name) {
    const std::optional<std::string> parent = parent_of(target.text);
    return parent && target.text[parent->size()] == '.' ? make_member(frame, as_field(target)) : target.text;
  }
  if (target.kind != NodeKind::Field) return make_item(frame, target);
  const std::string field = field_name(frame, target.children[1]);
  const std::string whole = make_member(frame, target.children[0]);
  frame.scope.add_field(whole, field);
  return whole + "." + field;
}

void assign_member(CallFrame& frame, const Node& target, const Tensor& value) {
  const std::optional<std::string> owner = target.kind == NodeKind::Field || target.kind == NodeKind::Apply
                                               ? member_name(frame, target.children[0])
                                               : std::nullopt;
  if (target.kind == NodeKind::Field && owner && frame.scope.find(*owner)->value.kind.fi) {
    const Values operands = {read_assigned(frame, *owner),
                             Tensor::of_text(field_name(frame, target.children[1])), value};
    return frame.scope.assign(*owner, call_builtin("internal_with_property", frame.target, operands, 1)[0]);
  }
  if (target.kind != NodeKind::Apply) return frame.scope.assign(make_member(frame, target), value);
  if (owner) forget_absent_elements(frame, *owner);
  const std::string name = make_member(frame, target.children[0]);
  const Tensor old = frame.scope.find(name) && frame.scope.find(name)->value.container
                         ? surely_set(frame.target, read_whole(frame, name))
                         : frame.scope.read_or_empty(name);
  const std::vector<Selector> selectors = evaluate_selectors(frame, target, old.shape);
  if (!old.container && !value.container) return assign_elements(frame.scope, name, selectors, value);
  if (!old.container && !is_void(old))
    refuse("wrong-class", fmt::format("{} cannot be an element of '{}', which is {}", described(value), name,
                                      described(old)));
  const Tensor given = surely_set(frame.target, value);
  frame.scope.assign(
      name, with_assigned_items(frame.target, old.container ? old : with_items(given, {0, 0}, {}), selectors,
                                given));
}

std::vector<Node> listed_targets(CallFrame& frame, const std::vector<Node>& targets) {
  std::vector<Node> listed;
  for (const Node& target : targets) {
    if (const Local* whole = frame.scope.find(parent_of(target.text).value_or(""));
        whole && is_struct(whole->value) && !is_one_struct(whole->value))
      refuse("bad-field", fmt::format("this assigns a field of each struct of '{}'", *parent_of(target.text)),
             "Assign them in a loop, as in s(k).x = 1.");
    if (target.kind != NodeKind::CellIndex || frame.dropped.includes(variable_of(target))) {
      listed.push_back(target);
      continue;
    }
    const std::optional<std::string> whole = member_name(frame, target.children[0]);
    const Shape shape = whole ? frame.scope.find(*whole)->value.shape : Shape{0, 0};
    const std::vector<Selector> selectors = evaluate_selectors(frame, target, shape);
    std::vector<Node> each = {{NodeKind::CellIndex, target.location, "", {target.children[0]}}};
    for (size_t at = 0; at < selectors.size(); ++at) {
      const std::vector<Node> shorter = std::exchange(each, {});
      for (const int64_t position :
           chosen_positions(frame.target, selectors[at], folded(shape, selectors.size())[at])) {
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
