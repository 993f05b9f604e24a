#include "frontend/matlab/shorthands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/flow.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;

constexpr int kMostVariadicArguments = 8;

Node number_node(double number, const Location& location) {
  return {NodeKind::Number, location, "", {}, number};
}

bool is_struct_constructor(const Command& command) {
  const std::vector<Node>& parts = command.value.children;
  if (command.targets.size() != 1 || command.targets[0].kind != NodeKind::Name ||
      variable_of(command.value) != "struct")
    return false;
  for (size_t at = 1; at < parts.size(); at += 2) {
    if (parts[at].kind != NodeKind::Text || at + 1 == parts.size()) return false;
  }
  // A value may not read the fields that are being replaced.
  const Names read = names_in(command.value);
  return std::none_of(read.begin(), read.end(), [&](const std::string& name) {
    return name.starts_with(command.targets[0].text + ".");
  });
}

}  // namespace

void append_expanded(Block& block, Command command) {
  const std::vector<Node>& parts = command.value.children;
  const std::string function = variable_of(command.value);
  if (is_struct_constructor(command)) {
    for (size_t at = 1; at < parts.size(); at += 2) {
      block.push_back(assignment(
          name_node(command.targets[0].text + "." + parts[at].text, parts[at].location), parts[at + 1]));
    }
    return;
  }
  if (command.kind != Command::Kind::Evaluate || (function != "clear" && function != "clearvars"))
    return block.push_back(std::move(command));
  for (size_t at = 1; at < parts.size(); ++at) {
    const std::string& name = parts[at].text;
    if (parts[at].kind != NodeKind::Text || name.starts_with('-') || name == "all") return;
    block.push_back(assignment(name_node(name, parts[at].location), {NodeKind::Ignored, parts[at].location}));
  }
}

std::string varargin_name(double member) { return fmt::format("varargin{{{}}}", member); }

void expand_varargin(Routine& routine) {
  std::vector<std::string>& parameters = routine.parameters;
  if (parameters.empty() || parameters.back() != "varargin") return;
  parameters.pop_back();
  const Location& location = routine.location;
  const Node given = operator_node(
      "minus",
      {operator_node("nargin", {}, location), number_node(static_cast<double>(parameters.size()), location)},
      location);
  routine.body.push_back(assignment(name_node("varargin", location),
                                    operator_node("zeros", {number_node(1, location), given}, location)));
  for (int member = 1; member <= kMostVariadicArguments; ++member)
    parameters.push_back(varargin_name(member));
}

}  // namespace kpnc::matlab
