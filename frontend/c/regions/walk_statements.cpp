// The part of Walker for statements and jumps.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/regions/loops.hpp"
#include "frontend/c/regions/walker.hpp"

namespace kpnc::c_source {
namespace {

// Of a loop, one for each choice of the arrays that its pointers point into.
constexpr size_t kMostCopies = 9;

bool is_labelled(const Node& node) { return node.form == Form::Block && !node.text.empty(); }

// The statements of a block, with each label as a statement of its own before the one that it is on.
void add_statements(const Node& block, std::vector<const Node*>& statements) {
  for (const NodePtr& statement : block.children) {
    statements.push_back(statement.get());
    if (is_labelled(*statement)) add_statements(*statement, statements);
  }
}

}  // namespace

Walker::Walker(const Unit& unit, const Usage& usage, const Boundary& boundary, Code& code, Objects& objects)
    : unit_(unit),
      usage_(usage),
      boundary_(boundary),
      code_(code),
      objects_(objects),
      changed_(assigned_in(*unit.region)) {
  walk_with_callees(*unit.region, [&](const Node& node) {
    if (node.form == Form::AddressOf && node[0].form == Form::Variable) changed_.insert(node[0].variable);
  });
}

Regions Walker::walk_kernel(std::optional<size_t> result) {
  const std::map<const Declaration*, Meaning> outer = names_;
  frame_ = {.result = result, .result_type = {unit_.kernel->result}, .end = code_.new_label()};
  Regions body = ended_at(frame_.end, code_.block_of([&] { run_block(*unit_.region); }));
  names_ = outer;
  choices_.clear();
  return body;
}

void Walker::leave(size_t label, const Location& location) {
  code_.add({.kind = Region::Kind::Leave, .location = location, .label = label});
}

void Walker::run(const Node& node) {
  const auto branch = [&](const Node* then, const Node* otherwise) {
    const auto arm = [&](const Node* part) {
      return part == nullptr ? Action() : [this, part] { run(*part); };
    };
    code_.branch(truth(node[0]), node.location, arm(then), arm(otherwise));
  };
  switch (node.form) {
    case Form::Block:
      if (is_for(node)) return run_loop(node[1], &node[0]);
      return run_block(node);
    case Form::Declare:
      if (frame_.number == 0) boundary_.check_stays_inside(node);
      return declare(*node.variable);
    case Form::If:
    case Form::Conditional: return branch(&node[1], &node[2]);
    case Form::And: return branch(&node[1], nullptr);
    case Form::Or: return branch(nullptr, &node[1]);
    case Form::Loop:
    case Form::DoLoop: return run_loop(node, nullptr);
    case Form::Switch: return run_switch(node);
    case Form::Break: return leave(frame_.on_break, node.location);
    case Form::Continue: return leave(frame_.on_continue, node.location);
    case Form::Return: return run_return(node);
    case Form::Goto:
      if (frame_.labels.contains(node.text)) return leave(frame_.labels.at(node.text), node.location);
      throw UserError(
          "unsupported-syntax", node.location,
          fmt::format("this goto goes back, into a block or out of the kernel to reach {}", node.text),
          "Write a loop, or put the label further down in a block around the goto.");
    case Form::Comma: run(node[0]); return run(node[1]);
    case Form::Cast: return run(node[0]);
    case Form::Variable:
    case Form::Constant: return;
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: assignment(node, false); return;
    case Form::Call: call(node); return;
    case Form::Library: call_library(node); return;
    default: evaluate(node);
  }
}

void Walker::run_block(const Node& block, Regions done) {
  std::vector<const Node*> statements;
  add_statements(block, statements);
  for (const Node* statement : statements) {
    if (is_labelled(*statement)) frame_.labels[statement->text] = code_.new_label();
  }
  for (const Node* statement : statements) {
    if (is_labelled(*statement)) {
      done = ended_at(frame_.labels.extract(statement->text).mapped(), std::move(done));
    } else if (statement->form == Form::Case) {
      done = ended_at(frame_.cases.at(statement), std::move(done));
    } else {
      std::ranges::move(code_.block_of([&] { run(*statement); }), std::back_inserter(done));
    }
  }
  code_.add_all(std::move(done));
}

// The jumps to the cases come first in the block, so that each case ends what is skipped to reach it.
void Walker::run_switch(const Node& node) {
  const ExprPtr selector = code_.kept(value(node[0]), node.location);
  const size_t outer = std::exchange(frame_.on_break, code_.new_label());
  const auto jump_to_case = [&] {
    size_t otherwise = frame_.on_break;
    for (const NodePtr& label : node[1].children) {
      if (label->form != Form::Case) continue;
      const size_t target = frame_.cases[label.get()] = code_.new_label();
      if (label->children.empty()) {
        otherwise = target;
        continue;
      }
      const auto is = [&](Op op, const Node& bound) {
        return make_op(op, {selector, convert(selector->type, value(bound))});
      };
      code_.branch(label->children.size() == 1 ? is(Op::Eq, (*label)[0])
                                               : both(is(Op::Ge, (*label)[0]), is(Op::Le, (*label)[1])),
                   label->location, [&] { leave(target, label->location); });
    }
    leave(otherwise, node.location);
  };
  code_.add_all(
      ended_at(frame_.on_break, code_.block_of([&] { run_block(node[1], code_.block_of(jump_to_case)); })));
  frame_.on_break = outer;
}

void Walker::run_return(const Node& node) {
  if (frame_.number == 0 && !unit_.layout.is_whole_function)
    throw UserError("scop-boundary", node.location, "this return leaves the scop", "End the scop before it.");
  if (!node.children.empty() && frame_.result) {
    const CType type = frame_.result_type;
    put(objects_.whole(*frame_.result),
        type.rank > 0 ? Operand{.pointer = pointer_as(type, node[0])} : evaluate(node[0]), type,
        node.location);
  } else if (!node.children.empty()) {
    if (frame_.number == 0 && (node[0].type.rank > 0 || node[0].type.record != nullptr))
      throw UserError(
          "bad-result", node.location, "a kernel cannot return a pointer or a struct",
          "Write the result through an argument, or mark the loops with #pragma scop and #pragma endscop.");
    run(node[0]);
  }
  leave(frame_.end, node.location);
}

Regions Walker::loop_regions(const Node& loop, const Node* start) {
  LoopParts parts{
      .location = loop.location, .label = code_.new_label(), .tests_last = loop.form == Form::DoLoop};
  parts.start = code_.block_of([&] {
    if (start != nullptr) run(*start);
  });
  ++loop_depth_;
  const size_t outer_break = std::exchange(frame_.on_break, parts.label);
  const size_t outer_continue = std::exchange(frame_.on_continue, code_.new_label());
  parts.before_test = code_.block_of([&] { parts.test = truth(loop[0]); });
  parts.body = code_.block_of([&] {
    code_.add_all(ended_at(frame_.on_continue, code_.block_of([&] { run(loop[1]); })));
    run(loop[2]);
  });
  frame_.on_break = outer_break;
  frame_.on_continue = outer_continue;
  --loop_depth_;
  for (const Declaration* local :
       start != nullptr && usage_.loop_locals.contains(&loop) ? usage_.loop_locals.at(&loop) : Variables{}) {
    const std::optional<size_t> object = names_.contains(local) ? names_.at(local).object : std::nullopt;
    if (object && objects_[*object].memory && local->lifetime == Lifetime::Local &&
        !usage_.pointed_to.contains(local))
      parts.locals.insert(*objects_[*object].memory);
  }
  return assemble_loop(std::move(parts), code_);
}

// A loop whose pointers stay in their arrays is written once for each choice of those, so that its accesses
// are plain.
void Walker::run_loop(const Node& loop, const Node* start) {
  Regions regions = loop_regions(loop, start);
  const Memories written = written_in(regions);
  std::vector<size_t> tags;
  size_t copies = 1;
  for (const size_t memory : read_in(regions)) {
    if (!choices_.contains(memory) || written.contains(memory) || chosen_.contains(memory)) continue;
    tags.push_back(memory);
    copies = std::min(copies * choices_.at(memory).size(), kMostCopies + 1);
  }
  if (tags.empty() || copies > kMostCopies || !chosen_.empty()) return code_.add_all(std::move(regions));
  run_for_each_tag(tags, loop, start);
}

void Walker::run_for_each_tag(std::span<const size_t> tags, const Node& loop, const Node* start) {
  if (tags.empty()) return code_.add_all(loop_regions(loop, start));
  const std::set<size_t> targets = choices_.at(tags[0]);
  const std::function<void(std::set<size_t>::const_iterator)> choose = [&](auto target) {
    const bool is_last = std::next(target) == targets.end();
    code_.branch(
        is_last ? make_bool(true) : make_op(Op::Eq, {code_.scalar(tags[0]), tag_of(*target)}), loop.location,
        [&] {
          chosen_[tags[0]] = *target;
          run_for_each_tag(tags.subspan(1), loop, start);
        },
        [&] { choose(std::next(target)); });
  };
  choose(targets.begin());
  chosen_.erase(tags[0]);
}

}  // namespace kpnc::c_source
