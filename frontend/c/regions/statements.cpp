#include "frontend/c/regions/statements.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/regions/calls.hpp"
#include "frontend/c/regions/expressions.hpp"
#include "frontend/c/regions/loop_assembly.hpp"
#include "frontend/c/regions/pointers.hpp"
#include "frontend/c/regions/variables.hpp"

namespace kpnc::c_source {
namespace {

bool is_labelled(const Node& node) { return node.form == Form::Block && !node.text.empty(); }

// Lists the statements of a block. A label gets an entry of its own, before the statement that it is on.
void add_statements(const Node& block, std::vector<const Node*>& statements) {
  for (const NodePtr& statement : block.children) {
    statements.push_back(statement.get());
    if (is_labelled(*statement)) add_statements(*statement, statements);
  }
}

void leave(RegionWalk& walk, size_t label, const Location& location) {
  walk.code.add({.kind = Region::Kind::Leave, .location = location, .label = label});
}

// `done` holds regions that come before the block's own, and that may jump to its cases.
void lower_block(RegionWalk& walk, const Node& block, Regions done = {}) {
  std::vector<const Node*> statements;
  add_statements(block, statements);
  for (const Node* statement : statements) {
    if (is_labelled(*statement)) walk.frame.labels[statement->text] = walk.code.new_label();
  }
  for (const Node* statement : statements) {
    if (is_labelled(*statement)) {
      done = ended_at(walk.frame.labels.extract(statement->text).mapped(), std::move(done));
    } else if (statement->form == Form::Case) {
      done = ended_at(walk.frame.cases.at(statement), std::move(done));
    } else {
      std::ranges::move(walk.code.block_of([&] { lower_statement(walk, *statement); }),
                        std::back_inserter(done));
    }
  }
  walk.code.add_all(std::move(done));
}

// The block starts with a jump to each case. A case then ends the labelled block that its jump leaves.
void lower_switch(RegionWalk& walk, const Node& node) {
  const ExprPtr selector = walk.code.kept(lower_value(walk, node[0]), node.location);
  const size_t outer = std::exchange(walk.frame.on_break, walk.code.new_label());
  const auto jump_to_case = [&] {
    size_t otherwise = walk.frame.on_break;
    for (const NodePtr& label : node[1].children) {
      if (label->form != Form::Case) continue;
      const size_t target = walk.frame.cases[label.get()] = walk.code.new_label();
      if (label->children.empty()) {
        otherwise = target;
        continue;
      }
      const auto is = [&](Op op, const Node& bound) {
        return make_op(op, {selector, convert(selector->type, lower_value(walk, bound))});
      };
      walk.code.branch(label->children.size() == 1 ? is(Op::Eq, (*label)[0])
                                                   : both(is(Op::Ge, (*label)[0]), is(Op::Le, (*label)[1])),
                       label->location, [&] { leave(walk, target, label->location); });
    }
    leave(walk, otherwise, node.location);
  };
  walk.code.add_all(ended_at(walk.frame.on_break, walk.code.block_of([&] {
    lower_block(walk, node[1], walk.code.block_of(jump_to_case));
  })));
  walk.frame.on_break = outer;
}

void lower_return(RegionWalk& walk, const Node& node) {
  if (walk.frame.number == 0) walk.boundary.check_may_return(node);
  if (!node.children.empty() && walk.frame.result) {
    const CType type = walk.frame.result_type;
    store_operand(
        walk, walk.objects.whole(*walk.frame.result),
        type.rank > 0 ? Operand{.pointer = pointer_as(walk, type, node[0])} : lower_operand(walk, node[0]),
        type, node.location);
  } else if (!node.children.empty()) {
    if (walk.frame.number == 0 && (node[0].type.rank > 0 || node[0].type.record != nullptr))
      throw UserError(
          "bad-result", node.location, "a kernel cannot return a pointer or a struct",
          "Write the result through an argument, or mark the loops with #pragma scop and #pragma endscop.");
    lower_statement(walk, node[0]);
  }
  leave(walk, walk.frame.end, node.location);
}

// `start` is the first part of a for, or null.
Regions loop_regions(RegionWalk& walk, const Node& loop, const Node* start) {
  LoopParts parts{
      .location = loop.location, .label = walk.code.new_label(), .tests_last = loop.form == Form::DoLoop};
  parts.start = walk.code.block_of([&] {
    if (start != nullptr) lower_statement(walk, *start);
  });
  ++walk.loop_depth;
  const size_t outer_break = std::exchange(walk.frame.on_break, parts.label);
  const size_t outer_continue = std::exchange(walk.frame.on_continue, walk.code.new_label());
  parts.before_test = walk.code.block_of([&] { parts.test = lower_truth(walk, loop[0]); });
  parts.body = walk.code.block_of([&] {
    walk.code.add_all(
        ended_at(walk.frame.on_continue, walk.code.block_of([&] { lower_statement(walk, loop[1]); })));
    lower_statement(walk, loop[2]);
  });
  walk.frame.on_break = outer_break;
  walk.frame.on_continue = outer_continue;
  --walk.loop_depth;
  for (const Declaration* local : start != nullptr && walk.usage.loop_locals.contains(&loop)
                                      ? walk.usage.loop_locals.at(&loop)
                                      : Variables{}) {
    const std::optional<size_t> object =
        walk.names.contains(local) ? walk.names.at(local).object : std::nullopt;
    if (object && walk.objects[*object].memory && local->lifetime == Lifetime::Local &&
        !walk.usage.pointed_to.contains(local))
      parts.locals.insert(*walk.objects[*object].memory);
  }
  return assemble_loop(std::move(parts), walk.code);
}

void lower_loop(RegionWalk& walk, const Node& loop, const Node* start) {
  walk.versions.add_loop(loop.location, [&] { return loop_regions(walk, loop, start); });
}

}  // namespace

void lower_statement(RegionWalk& walk, const Node& node) {
  const auto branch = [&](const Node* then, const Node* otherwise) {
    const auto arm = [&](const Node* part) {
      return part == nullptr ? Code::Action() : [&walk, part] { lower_statement(walk, *part); };
    };
    walk.code.branch(lower_truth(walk, node[0]), node.location, arm(then), arm(otherwise));
  };
  switch (node.form) {
    case Form::Block:
      if (is_for(node)) return lower_loop(walk, node[1], &node[0]);
      return lower_block(walk, node);
    case Form::Declare:
      if (walk.frame.number == 0) walk.boundary.check_stays_inside(node);
      return declare(walk, *node.variable);
    case Form::If:
    case Form::Conditional: return branch(&node[1], &node[2]);
    case Form::And: return branch(&node[1], nullptr);
    case Form::Or: return branch(nullptr, &node[1]);
    case Form::Loop:
    case Form::DoLoop: return lower_loop(walk, node, nullptr);
    case Form::Switch: return lower_switch(walk, node);
    case Form::Break: return leave(walk, walk.frame.on_break, node.location);
    case Form::Continue: return leave(walk, walk.frame.on_continue, node.location);
    case Form::Return: return lower_return(walk, node);
    case Form::Goto:
      if (walk.frame.labels.contains(node.text))
        return leave(walk, walk.frame.labels.at(node.text), node.location);
      throw UserError(
          "unsupported-syntax", node.location,
          fmt::format("this goto goes back, into a block or out of the kernel to reach {}", node.text),
          "Write a loop, or put the label further down in a block around the goto.");
    case Form::Comma: lower_statement(walk, node[0]); return lower_statement(walk, node[1]);
    case Form::Cast: return lower_statement(walk, node[0]);
    case Form::Variable:
    case Form::Constant: return;
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: lower_assignment(walk, node, false); return;
    case Form::Call: lower_call(walk, node); return;
    case Form::Library: lower_library_call(walk, node); return;
    default: lower_operand(walk, node);
  }
}

Regions lower_body(RegionWalk& walk, const Node& body) {
  return ended_at(walk.frame.end, walk.code.block_of([&] { lower_block(walk, body); }));
}

}  // namespace kpnc::c_source
