#include "frontend/c/syntax/syntax.hpp"

#include <algorithm>
#include <tuple>

namespace kpnc::c_source {

bool InSourceOrder::operator()(const Declaration* a, const Declaration* b) const {
  return std::tie(a->offset, a->name, a) < std::tie(b->offset, b->name, b);
}

NodePtr make_node(Form form, const Location& location, std::vector<NodePtr> children, const CType& type) {
  return std::make_shared<Node>(Node{form, location, type, std::move(children)});
}

NodePtr make_integer(int64_t number, const Location& location, const Type& type) {
  return std::make_shared<Node>(
      Node{.form = Form::Constant, .location = location, .type = {type}, .value = Value::of_int(number)});
}

NodePtr make_mention(Form form, const Declaration& variable, const Location& location) {
  return std::make_shared<Node>(Node{.form = form,
                                     .location = location,
                                     .type = form == Form::Variable ? variable.type : CType{},
                                     .variable = &variable});
}

void mark_unsupported(Node& node, const std::string& what) {
  node.form = Form::Unsupported;
  node.text = what + " is not supported in a kernel";
}

void walk_nodes(const Node& node, const std::function<void(const Node&)>& visit) {
  visit(node);
  const auto walk_all = [&](const std::vector<NodePtr>& nodes) {
    for (const NodePtr& below : nodes) {
      if (below) walk_nodes(*below, visit);
    }
  };
  walk_all(node.children);
  if (node.form != Form::Declare) return;
  walk_all(node.variable->extents);
  walk_all({node.variable->initial});
  if (node.variable->elements) walk_all(*node.variable->elements);
}

void walk_with_callees(const Node& node, const std::function<void(const Node&)>& visit) {
  std::set<const Routine*> seen;
  const std::function<void(const Node&)> follow = [&](const Node& below) {
    visit(below);
    if (below.form == Form::Call && seen.insert(below.callee).second) walk_nodes(*below.callee->body, follow);
  };
  walk_nodes(node, follow);
}

bool contains(const Node& node, const std::function<bool(const Node&)>& is_wanted) {
  bool found = false;
  walk_nodes(node, [&](const Node& below) { found = found || is_wanted(below); });
  return found;
}

const Node& without_casts(const Node& node) {
  return node.form == Form::Cast ? without_casts(node[0]) : node;
}

bool is_null_pointer(const Node& node) {
  return node.type.rank > 0 && without_casts(node).form == Form::Constant &&
         without_casts(node).value.bits == 0;
}

bool is_logical(const Node& node) {
  return node.form == Form::Not || node.form == Form::And || node.form == Form::Or ||
         (node.form == Form::Binary && is_comparison(node.op));
}

bool is_assignment(const Node& node) {
  return node.form == Form::Assign || node.form == Form::Update || node.form == Form::PostUpdate;
}

bool is_loop(const Node& node) { return node.form == Form::Loop || node.form == Form::DoLoop; }

bool is_for(const Node& node) {
  return node.form == Form::Block && node.children.size() == 2 && node[1].form == Form::Loop;
}

bool leaves_by(const Node& node, Form jump) {
  if (node.form == jump) return true;
  if (node.form == Form::Switch && jump == Form::Break) return false;
  if (node.form == Form::Unsupported || (is_loop(node) && (jump == Form::Break || jump == Form::Continue)))
    return false;
  return std::any_of(node.children.begin(), node.children.end(),
                     [&](const NodePtr& child) { return leaves_by(*child, jump); });
}

Variables mentioned_in(const Node& node) {
  Variables variables;
  walk_nodes(node, [&](const Node& below) {
    if (below.variable != nullptr && below.form != Form::Declare) variables.insert(below.variable);
  });
  return variables;
}

Variables assigned_in(const Node& node) {
  Variables variables;
  walk_with_callees(node, [&](const Node& below) {
    if (is_assignment(below) && below[0].form == Form::Variable) variables.insert(below[0].variable);
  });
  return variables;
}

Variables declared_in(const Node& node) {
  Variables variables;
  walk_with_callees(node, [&](const Node& below) {
    if (below.form == Form::Declare) variables.insert(below.variable);
    if (below.form == Form::Call)
      variables.insert(below.callee->arguments.begin(), below.callee->arguments.end());
  });
  return variables;
}

}  // namespace kpnc::c_source
