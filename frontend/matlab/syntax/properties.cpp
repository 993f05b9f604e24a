#include "frontend/matlab/syntax/properties.hpp"

#include <functional>
#include <utility>

#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

const Names kParserMethods = {"addOptional", "addParamValue", "addParameter",
                              "addRequired", "addSwitch",     "parse"};

void for_each_command(Block& block, const std::function<void(Command&)>& visit) {
  for (Command& command : block) {
    visit(command);
    for_each_command(command.body, visit);
    for_each_command(command.otherwise, visit);
  }
}

// Whether the statement assigns a real value. "persistent s", "s = []" and "clear s" do not.
bool gives_value(const Command& command) {
  const bool empties = command.value.kind == Node::Kind::Matrix && command.value.children.empty();
  return command.kind == Command::Kind::Assign && command.value.kind != Node::Kind::Ignored && !empties;
}

void expand_setting(Node& target, const Names& valued) {
  const std::optional<std::string> owner = parent_of(target.text);
  if (target.kind != Node::Kind::Name || !owner) return;
  const std::string property = target.text.substr(owner->size() + 1);
  if (covers(valued, *owner) && is_fi_property(property))
    target = field_node(name_node(*owner, target.location), {Node::Kind::Text, target.location, property});
}

// Both parse(p, a) and p.parse(a) become p = internal_parser_parse(p, a).
void expand_method_call(Command& command, const Names& parsers) {
  const Node& call = command.value;
  const std::string name = variable_of(call);
  if (command.kind != Command::Kind::Evaluate || name.empty()) return;
  std::vector<Node> arguments = call.children;
  if (!arguments.empty()) arguments.erase(arguments.begin());
  const std::optional<std::string> owner = parent_of(name);
  if (owner) arguments.insert(arguments.begin(), name_node(*owner, call.location));
  const std::string method = owner ? name.substr(owner->size() + 1) : name;
  if (!kParserMethods.contains(method) || arguments.empty() || !parsers.contains(arguments[0].text)) return;
  const Node parser = arguments[0];
  command =
      assignment(parser, operator_node("internal_parser_" + method, std::move(arguments), call.location));
}

}  // namespace

bool is_fi_property(const std::string& name) {
  static const Names kAll = {"Signed",
                             "Signedness",
                             "WordLength",
                             "FractionLength",
                             "RoundingMethod",
                             "RoundMode",
                             "OverflowAction",
                             "OverflowMode",
                             "SumMode",
                             "SumWordLength",
                             "SumFractionLength",
                             "ProductMode",
                             "ProductWordLength",
                             "ProductFractionLength",
                             "CastBeforeSum",
                             "MaxSumWordLength",
                             "MaxProductWordLength",
                             "fimath",
                             "numerictype",
                             "int",
                             "data",
                             "double",
                             "bin"};
  return kAll.contains(name);
}

void expand_properties(Routine& routine) {
  Names valued(routine.parameters.begin(), routine.parameters.end());
  Names parsers;
  for_each_command(routine.body, [&](const Command& command) {
    for (const Node& target : command.targets) {
      if (gives_value(command)) valued.insert(variable_of(target));
      if (variable_of(command.value) == "inputParser") parsers.insert(variable_of(target));
    }
  });
  for_each_command(routine.body, [&](Command& command) {
    for (Node& target : command.targets) expand_setting(target, valued);
    expand_method_call(command, parsers);
  });
}

}  // namespace kpnc::matlab
