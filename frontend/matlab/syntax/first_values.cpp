#include "frontend/matlab/syntax/first_values.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

Names joined(Names names, const Names& more) {
  names.insert(more.begin(), more.end());
  return names;
}

class FirstValues {
 public:
  explicit FirstValues(Routine& routine) : routine_(routine) {}

  void find() {
    const Names set = walk(routine_.body, {}, nullptr);
    for (const std::string& result : routine_.results) read(name_node(result, {}), set);
    for (const auto& [name, initialiser] : witnesses_) {
      if (places_[name] != std::set{initialiser}) return;
    }
    for (const std::string& name : routine_.persistent) {
      if (!read_unset_.contains(name)) routine_.set_when_read.insert(name);
    }
  }

 private:
  void read(const Node& node, const Names& set) {
    if (!tested_for_emptiness(node).empty()) return;
    if (node.kind == Node::Kind::Name && !set.contains(root_of(node.text)))
      read_unset_.insert(root_of(node.text));
    const bool skips = node.kind == Node::Kind::AndAlso || node.kind == Node::Kind::OrElse;
    for (size_t at = 0; at < node.children.size(); ++at) {
      read(node.children[at],
           skips && at == 1 ? joined(set, shown_to_be_set(node.children[0], node.kind == Node::Kind::AndAlso))
                            : set);
    }
  }

  // After "if isempty(a), a = 0; b = 0; end", b has a value too: if a was not empty, an earlier call ran this
  // branch. So a is a "witness" for b. find() rejects that if a may get its first value elsewhere.
  Names walk_branches(Command& branch, const Names& set, const Command* initialiser) {
    std::array<Names, 2> starts, ends;
    for (const bool side : {false, true}) starts[side] = joined(set, shown_to_be_set(branch.value, side));
    // The side on which a variable may be empty goes first.
    const bool first = starts[true].size() <= starts[false].size();
    const auto body = [&](bool side) -> Block& { return side ? branch.body : branch.otherwise; };
    const bool tests_emptiness = starts[!first].size() > set.size();
    ends[first] = walk(body(first), starts[first], tests_emptiness ? &branch : initialiser);
    for (const std::string& name : Names(starts[!first])) {
      if (starts[first].contains(name) || !ends[first].contains(name)) continue;
      witnesses_.emplace(name, &branch);
      for (const std::string& other : ends[first]) {
        if (!starts[first].contains(other)) starts[!first].insert(other);
      }
    }
    ends[!first] = walk(body(!first), starts[!first], initialiser);
    std::erase_if(ends[0], [&](const std::string& name) { return !ends[1].contains(name); });
    return ends[0];
  }

  // From the variables that have values before the block to those that have after it.
  Names walk(Block& block, Names set, const Command* initialiser) {
    for (Command& command : block) {
      read(command.value, set);
      if (command.kind == Command::Kind::If) {
        set = walk_branches(command, set, initialiser);
        continue;
      }
      walk(command.body, set, initialiser);
      for (const Node& target : command.targets) {
        const bool is_cleared = command.value.kind == Node::Kind::Ignored;
        if (target.kind != Node::Kind::Name || is_cleared) {
          read(target, is_cleared ? Names() : set);
        } else if (command.kind == Command::Kind::Assign && routine_.persistent.contains(target.text) &&
                   set.insert(target.text).second) {
          command.first_assigned.insert(target.text);
          places_[target.text].insert(initialiser);
        }
      }
    }
    return set;
  }

  Routine& routine_;
  Names read_unset_;
  // For each variable, the isempty tests under which it may get its first value. Null is outside any.
  std::map<std::string, std::set<const Command*>> places_;
  std::set<std::pair<std::string, const Command*>> witnesses_;
};

}  // namespace

Names shown_to_be_set(const Node& test, bool outcome) {
  if (const std::string name = tested_for_emptiness(test); !name.empty())
    return outcome ? Names() : Names{name};
  const bool is_operator = test.kind == Node::Kind::Operator;
  if (is_operator && test.text == "not") return shown_to_be_set(test.children[0], !outcome);
  const bool both_agree = outcome ? test.kind == Node::Kind::AndAlso || (is_operator && test.text == "and")
                                  : test.kind == Node::Kind::OrElse || (is_operator && test.text == "or");
  if (!both_agree) return {};
  return joined(shown_to_be_set(test.children[0], outcome), shown_to_be_set(test.children[1], outcome));
}

void find_first_values(Routine& routine) {
  if (!routine.persistent.empty()) FirstValues(routine).find();
}

std::string tested_for_emptiness(const Node& node) {
  const bool is_test = node.kind == Node::Kind::Apply && node.children.size() == 2 &&
                       node.children[0].text == "isempty" && node.children[1].kind == Node::Kind::Name;
  return is_test ? node.children[1].text : "";
}

}  // namespace kpnc::matlab
