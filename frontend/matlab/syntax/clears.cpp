#include "frontend/matlab/syntax/clears.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <span>
#include <utility>

#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

// What the statements before a `clear` have made.
struct Workspace {
  void add(const Command& command) {
    has_globals |= command.kind == Command::Kind::Global;
    for (const Node& target : command.targets) {
      const std::string name = root_of(variable_of(target));
      if (!name.empty() && !name.starts_with(kHiddenMark)) variables.insert(name);
    }
  }
  void add_all(const Block& block) {
    for (const Command& command : block) {
      add(command);
      add_all(command.body);
      add_all(command.otherwise);
    }
  }

  Names variables;
  bool has_globals = false;
};

bool matches_any(const Names& patterns, const std::string& name) {
  return std::ranges::any_of(
      patterns, [&](const std::string& pattern) { return fnmatch(pattern.c_str(), name.c_str(), 0) == 0; });
}

// The names that the call clears. Nothing for a form that is not supported.
std::optional<Names> cleared_by(const Node& call, const Workspace& workspace) {
  Names names, chosen, spared;
  bool is_sparing = false, has_choice = false;
  for (const Node& word : std::span(call.children).subspan(call.children.empty() ? 0 : 1)) {
    if (word.kind != Node::Kind::Text) return std::nullopt;
    const auto is = [&](const std::string& option) {
      return word.text == option || word.text == "-" + option;
    };
    if (word.text == "-except" || word.text == "-x" || word.text == "-exclusive") {
      is_sparing = true;
      continue;
    }
    has_choice |= !is_sparing;
    // Other functions may hold the same globals, which one function's assignments cannot remove.
    if (is("global")) return workspace.has_globals ? std::nullopt : std::optional(Names());
    if (is("all") || is("functions")) names.insert(kAllFunctions);
    if (is("all") || is("variables")) {
      chosen.insert("*");
    } else if (word.text.starts_with('-') && !is("functions")) {
      return std::nullopt;
    } else if (is_sparing) {
      spared.insert(word.text);
    } else if (word.text.find_first_of("*?[") != std::string::npos) {
      chosen.insert(word.text);
    } else if (!is("functions")) {
      names.insert(word.text);
    }
  }
  for (const std::string& variable : workspace.variables) {
    if (!has_choice || matches_any(chosen, variable)) names.insert(variable);
  }
  std::erase_if(names, [&](const std::string& name) { return matches_any(spared, name); });
  return names;
}

void expand_in(Block& block, Workspace& workspace) {
  for (Command& command : std::exchange(block, {})) {
    workspace.add(command);
    // An iteration also has the variables that the one before it assigned further down.
    if (command.kind == Command::Kind::For || command.kind == Command::Kind::While)
      workspace.add_all(command.body);
    expand_in(command.body, workspace);
    expand_in(command.otherwise, workspace);
    const std::string function = command.kind == Command::Kind::Evaluate ? variable_of(command.value) : "";
    const std::optional<Names> names =
        function == "clear" || function == "clearvars" ? cleared_by(command.value, workspace) : std::nullopt;
    for (const std::string& name : names.value_or(Names()))
      block.push_back(assignment(name_node(name, command.location), {Node::Kind::Ignored, command.location}));
    if (!names) block.push_back(std::move(command));
  }
}

}  // namespace

void expand_clears(Routine& routine) {
  Workspace workspace{{routine.parameters.begin(), routine.parameters.end()}};
  workspace.variables.erase("~");
  expand_in(routine.body, workspace);
}

}  // namespace kpnc::matlab
