#include "frontend/matlab/syntax/shorthands.hpp"

#include <algorithm>
#include <utility>

#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/syntax/unassigned.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;

void add_mentioned(const Block& block, Names& names) {
  for (const Command& command : block) {
    names.merge(names_in(command.value));
    add_mentioned(command.body, names);
    add_mentioned(command.otherwise, names);
  }
}

// After each assignment, sets the variable's flag if `mentioned` has that flag. Adds the variable to
// `flagged`.
void set_existence_flags(Block& block, const Names& mentioned, Names& flagged) {
  for (Command& original : std::exchange(block, {})) {
    set_existence_flags(original.body, mentioned, flagged);
    set_existence_flags(original.otherwise, mentioned, flagged);
    Block settings;
    for (const Node& target : original.targets) {
      const std::string variable = root_of(variable_of(target));
      if (!mentioned.contains(existence_flag(variable))) continue;
      flagged.insert(variable);
      const char* truth = original.value.kind == NodeKind::Ignored ? "false" : "true";
      settings.push_back(assignment(name_node(existence_flag(variable), target.location),
                                    operator_node(truth, {}, target.location)));
    }
    // After a loop that does not run, its variable has lost its value.
    if (original.kind == Command::Kind::For && !settings.empty() && !mentioned.contains("exist"))
      block.push_back(assignment(settings[0].targets[0], operator_node("false", {}, original.location)));
    Command& command = block.emplace_back(std::move(original));
    if (command.kind == Command::Kind::For) {
      command.body.insert(command.body.begin(), settings.begin(), settings.end());
    } else {
      block.insert(block.end(), settings.begin(), settings.end());
    }
  }
}

}  // namespace

void append_expanded(Block& block, Command command) {
  const Node& value = command.value;
  const bool is_and = value.kind == NodeKind::AndAlso;
  if (command.kind != Command::Kind::Evaluate || (!is_and && value.kind != NodeKind::OrElse))
    return block.push_back(std::move(command));
  Command branch{Command::Kind::If, command.location, {}, value.children[0]};
  append_expanded(is_and ? branch.body : branch.otherwise,
                  {Command::Kind::Evaluate, value.children[1].location, {}, value.children[1]});
  block.push_back(std::move(branch));
}

void append_try(Block& block, Block attempt, Block handler) {
  const bool is_one_statement = attempt.size() == 1 && (attempt[0].kind == Command::Kind::Evaluate ||
                                                        attempt[0].kind == Command::Kind::Assign);
  if (!is_one_statement || attempt[0].value.kind != NodeKind::Name || !parent_of(attempt[0].value.text)) {
    for (Command& command : attempt) block.push_back(std::move(command));
    return;
  }
  const Location location = attempt[0].location;
  const Node test =
      operator_node(kHasFieldOperator, {{NodeKind::Text, location, attempt[0].value.text}}, location);
  block.push_back({Command::Kind::If, location, {}, test, std::move(attempt), std::move(handler)});
}

void add_existence_flags(Routine& routine) {
  Names mentioned;
  add_mentioned(routine.body, mentioned);
  const Names unassigned = possibly_unassigned(routine);
  if (!mentioned.contains("exist") && unassigned.empty()) return;
  for (const std::string& variable : unassigned) {
    if (parent_of(variable)) {
      routine.unassigned_fields.insert(variable);
    } else {
      mentioned.insert(existence_flag(variable));
    }
  }
  Names flagged;
  set_existence_flags(routine.body, mentioned, flagged);
  const Location& location = routine.location;
  for (const std::string& variable : flagged) {
    const Node is_given = operator_node("exist", {{NodeKind::Text, location, variable}}, location);
    routine.body.insert(routine.body.begin(), assignment(name_node(existence_flag(variable), location),
                                                         operator_node("logical", {is_given}, location)));
  }
}

}  // namespace kpnc::matlab
