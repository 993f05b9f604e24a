#include "frontend/matlab/syntax/unassigned.hpp"

#include <optional>
#include <utility>

#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

// The variables that surely have values. Nothing where control never arrives.
using Assigned = std::optional<Names>;

Assigned common(const Assigned& a, Assigned b) {
  if (!a || !b) return a ? a : b;
  std::erase_if(*b, [&](const std::string& name) { return !a->contains(name); });
  return b;
}

// Whether the call is one of `error` that cannot return. error(m) does return if m is empty.
bool always_stops(const Node& call) {
  if (variable_of(call) != "error") return false;
  if (call.children.size() != 2) return true;
  const Node& message = call.children[1];
  if (message.kind == Node::Kind::Text) return !message.text.empty();
  return (message.kind != Node::Kind::Name && message.kind != Node::Kind::Apply) ||
         variable_of(message) == "sprintf";
}

class Walker {
 public:
  explicit Walker(const Routine& routine) : results_(routine.results.begin(), routine.results.end()) {}

  Names run(const Routine& routine) && {
    if (const Assigned end = walk(routine.body, Names(routine.parameters.begin(), routine.parameters.end())))
      read(results_, *end);
    std::erase_if(read_early_, [&](const std::string& name) {
      return !skippable_.contains(name) || name.starts_with(kHiddenMark) || routine.has_parameter(name);
    });
    return std::move(read_early_);
  }

 private:
  void read(const Names& names, const Names& assigned) {
    for (const std::string& name : names) {
      if (covers(assigned, name)) continue;
      read_early_.insert(name);
      for (const std::string& whole : ancestors_of(name)) read_early_.insert(whole);
    }
  }

  // Where two paths meet. A variable that only one of them assigns becomes skippable.
  Assigned join(const Assigned& a, const Assigned& b) {
    Assigned both = common(a, b);
    if (!a || !b) return both;
    for (const Names* side : {&*a, &*b}) {
      for (const std::string& name : *side) {
        if (!both->contains(name) && !grown_.contains(name)) skippable_.insert(name);
      }
    }
    return both;
  }

  Assigned walk(const Block& block, Assigned assigned) {
    for (auto command = block.begin(); assigned && command != block.end(); ++command)
      assigned = walk(*command, *std::move(assigned));
    return assigned;
  }

  Assigned walk(const Command& command, Names assigned) {
    read(names_in(command.value), assigned);
    switch (command.kind) {
      case Command::Kind::If: {
        const Assigned then = walk(command.body, assigned);
        return join(then, walk(command.otherwise, assigned));
      }
      case Command::Kind::For:
      case Command::Kind::While: return walk_loop(command, assigned);
      case Command::Kind::Return: read(results_, assigned); return std::nullopt;
      case Command::Kind::Break:
      case Command::Kind::Continue: left_early_ = join(left_early_, assigned); return std::nullopt;
      default: break;
    }
    if (command.kind == Command::Kind::Evaluate && always_stops(command.value)) return std::nullopt;
    for (const Node& target : command.targets) {
      if (target.kind != Node::Kind::Name) {
        // x(k) = v creates x, so it is not a read of a missing value.
        if (assigned.insert(variable_of(target)).second) grown_.insert(variable_of(target));
        read(names_in(target), assigned);
      }
      assigned.insert(variable_of(target));
    }
    return assigned;
  }

  Assigned walk_loop(const Command& loop, const Names& before) {
    const bool is_for = loop.kind == Command::Kind::For;
    Names inside = before;
    if (is_for) inside.insert(loop.targets[0].text);
    const Assigned outer = std::exchange(left_early_, std::nullopt);
    const Assigned end = walk(loop.body, std::move(inside));
    Assigned after = join(end, std::exchange(left_early_, outer));
    if (!is_for) return join(before, after);
    if (!after) after = before;
    after->erase(loop.targets[0].text);
    skippable_.insert(loop.targets[0].text);
    return after;
  }

  const Names results_;
  Names read_early_;
  Names skippable_;
  Names grown_;
  Assigned left_early_;  // What is assigned at every break and continue of the innermost loop.
};

}  // namespace

Names possibly_unassigned(const Routine& routine) { return Walker(routine).run(routine); }

}  // namespace kpnc::matlab
