#include "frontend/matlab/syntax/flow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "frontend/matlab/syntax/first_values.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/syntax/properties.hpp"
#include "frontend/matlab/syntax/shorthands.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

using CommandKind = Command::Kind;

void add(Names& names, const Names& more) { names.insert(more.begin(), more.end()); }

bool is_loop(const Command& command) {
  return command.kind == CommandKind::For || command.kind == CommandKind::While;
}

Command set_flag(const std::string& flag, const char* truth, const Location& location) {
  return assignment(name_node(flag, location), operator_node(truth, {}, location));
}

Node none_of(const Names& flags, const Location& location) {
  Node any = operator_node("false", {}, location);
  for (const std::string& flag : flags) any = operator_node("or", {any, name_node(flag, location)}, location);
  return operator_node("not", {any}, location);
}

class JumpRemover {
 public:
  void run(Block& body, const Location& location) {
    for (const std::string& flag : remove(body)) body.insert(body.begin(), set_flag(flag, "false", location));
  }

 private:
  static bool ends_in_jump(const Block& block) {
    return !block.empty() && block.back().kind >= CommandKind::Break;
  }

  std::string flag_of(const Command& jump) const {
    if (jump.kind == CommandKind::Return) return fmt::format("{}return", kHiddenMark);
    if (loops_ == 0) throw UserError("syntax", jump.location, "there is no loop here to leave");
    return fmt::format("{}{}{}", kHiddenMark, jump.kind == CommandKind::Break ? "break" : "continue", loops_);
  }

  // Replaces the jumps in the block. Returns the flags that it may set, which must skip the code after it.
  Names remove(Block& block) {
    // What follows a jump moves into a branch, so each jump makes the tree deeper.
    if (++depth_ > limits::kNesting && !block.empty()) {
      throw UserError("too-deep", block[0].location,
                      fmt::format("with the jumps before it, this is nested deeper than the limit of {}",
                                  limits::kNesting),
                      "Join the tests that lead to a break, continue or return.");
    }
    Names flags = remove_at_this_depth(block);
    --depth_;
    return flags;
  }

  Names remove_at_this_depth(Block& block) {
    for (size_t at = 0; at < block.size(); ++at) {
      const auto take_rest = [&](Block& into) {
        const auto rest = block.begin() + static_cast<ptrdiff_t>(at) + 1;
        into.insert(into.end(), std::make_move_iterator(rest), std::make_move_iterator(block.end()));
        block.erase(rest, block.end());
      };
      Command& command = block[at];
      Names flags;
      if (command.kind >= CommandKind::Break) {
        flags = {flag_of(command)};
        block.resize(at + 1, command);
        command = set_flag(*flags.begin(), "true", Location(command.location));
      } else if (command.kind == CommandKind::If) {
        // What follows "if c, break; end" is its else branch, and needs no flag.
        if (ends_in_jump(command.body)) take_rest(command.otherwise);
        flags = remove(command.body);
        add(flags, remove(command.otherwise));
      } else if (is_loop(command)) {
        flags = remove_from_loop(block, at);
      }
      if (flags.empty()) continue;
      Command guarded{CommandKind::If, block[at].location, {}, none_of(flags, block[at].location)};
      take_rest(guarded.body);
      add(flags, remove(guarded.body));
      if (!guarded.body.empty()) block.push_back(std::move(guarded));
      return flags;
    }
    return {};
  }

  // As remove, for the loop block[at]. If it puts "flag = false" before the loop, it advances `at`.
  Names remove_from_loop(Block& block, size_t& at) {
    Command& loop = block[at];
    const Location location = loop.location;
    limits::check_loop_depth(loops_++, location);
    Names flags = remove(loop.body);
    const std::string skips = flag_of({CommandKind::Continue});
    const std::string stops = flag_of({CommandKind::Break});
    --loops_;
    if (flags.erase(skips) > 0) loop.body.insert(loop.body.begin(), set_flag(skips, "false", location));
    loop.stop_flags = flags;
    if (flags.erase(stops) > 0) {
      block.insert(block.begin() + static_cast<ptrdiff_t>(at++), set_flag(stops, "false", location));
    }
    return flags;
  }

  size_t loops_ = 0;
  int depth_ = 0;
};

// Returns the variables that the block assigns.
Names find_names(Block& block, Routine& routine) {
  Names all;
  for (Command& command : block) {
    for (const Node& target : command.targets) {
      command.assigned.insert(variable_of(target));
      routine.assignments.insert(variable_of(target));
      if (command.kind == CommandKind::Persistent) routine.persistent.insert(target.text);
      if (command.kind == CommandKind::Global) {
        routine.globals.insert(target.text);
      } else if (routine.globals.contains(root_of(variable_of(target))) &&
                 command.value.kind != Node::Kind::Ignored) {
        routine.assigned_globals.insert(root_of(variable_of(target)));
      }
      if (target.kind != Node::Kind::Name) add(routine.mentioned, names_in(target));
    }
    add(routine.mentioned, names_in(command.value));
    add(command.assigned, find_names(command.body, routine));
    add(command.assigned, find_names(command.otherwise, routine));
    add(all, command.assigned);
  }
  return all;
}

// Adds to `names` the variables that the block computes from them.
void add_dependent(const Block& block, Names& names) {
  for (const Command& command : block) {
    const bool depends = shares_a_name(names_in(command.value), names);
    for (size_t at = 0; depends && at < command.targets.size(); ++at)
      names.insert(variable_of(command.targets[at]));
    add_dependent(command.body, names);
    add_dependent(command.otherwise, names);
  }
}

// A loop's body is walked twice. Reads finds what it reads before assigning, and Notes records liveness in
// it. A Reads walk skips the Notes walk of inner loops, or each level of nesting would double the time.
enum class Walk : uint8_t { Reads, Notes };

Names find_live(Block& block, Names live, const Names& globals, Walk walk);

// Reading a variable reads its existence flag too, if it has one.
Names with_flags(Names names) {
  for (const std::string& name : Names(names)) names.insert(existence_flag(root_of(name)));
  return names;
}

Names find_live_at_loop(Command& loop, const Names& globals, Walk walk) {
  const auto live_at_start = [&](const Names& live_at_end, Walk inner) {
    Names live = find_live(loop.body, live_at_end, globals, inner);
    if (loop.kind == CommandKind::For) erase_whole(live, loop.targets[0].text);
    if (loop.kind == CommandKind::While) add(live, with_flags(names_in(loop.value)));
    // The iterations after a break do nothing, so what is live at their end is live at their start.
    if (!loop.stop_flags.empty()) add(live, live_at_end);
    add(live, loop.stop_flags);
    return live;
  };
  Names at_head = loop.live_after;
  add(at_head, live_at_start({}, Walk::Reads));
  if (walk == Walk::Notes) loop.carried = live_at_start(at_head, walk);
  return at_head;
}

// Returns the variables that are live before the block, given those that are live after it.
Names find_live(Block& block, Names live, const Names& globals, Walk walk) {
  for (size_t at = block.size(); at-- > 0;) {
    Command& command = block[at];
    // Only variables that the statement assigns are recorded. It cannot change the others.
    command.live_after.clear();
    for (const std::string& name : command.assigned) {
      if (touches(live, name)) command.live_after.insert(name);
    }
    if (is_loop(command)) {
      add(live, find_live_at_loop(command, globals, walk));
    } else if (command.kind == CommandKind::If) {
      for (const std::string& name : command.live_after) erase_whole(live, name);
      add(live, find_live(command.body, command.live_after, globals, walk));
      add(live, find_live(command.otherwise, command.live_after, globals, walk));
    } else {
      for (const Node& target : command.targets) erase_whole(live, target.text);
      for (const Node& target : command.targets) {
        if (target.kind != Node::Kind::Name) add(live, with_flags(names_in(target)));
      }
    }
    add(live, with_flags(names_in(command.value)));
    // Any call may read a global.
    add(live, globals);
  }
  return live;
}

}  // namespace

void prepare_flow(Routine& routine) {
  JumpRemover().run(routine.body, routine.location);
  find_names(routine.body, routine);
  find_first_values(routine);
  Names wanted = routine.persistent;
  add(wanted, routine.globals);
  wanted.insert(routine.results.begin(), routine.results.end());
  find_live(routine.body, with_flags(wanted), routine.globals, Walk::Notes);
}

bool has_command(const Block& block, const std::function<bool(const Command&)>& is_wanted) {
  return std::ranges::any_of(block, [&](const Command& command) {
    return is_wanted(command) || has_command(command.body, is_wanted) ||
           has_command(command.otherwise, is_wanted);
  });
}

Names names_in(const Node& node) {
  if (node.kind == Node::Kind::Name || node.kind == Node::Kind::Handle) return {node.text};
  Names names;
  for (const Node& child : node.children) add(names, names_in(child));
  if (node.kind == Node::Kind::Lambda) {
    for (size_t at = 1; at < node.children.size(); ++at) erase_whole(names, node.children[at].text);
  }
  if (node.kind == Node::Kind::Operator && node.text == kHasFieldOperator)
    names.insert(node.children[0].text);
  if (node.kind == Node::Kind::Apply && node.children[0].text == "exist" && node.children.size() > 1) {
    const std::string& asked = node.children[1].text;
    names.insert(asked);
    if (!parent_of(asked)) names.insert(existence_flag(asked));
  }
  return names;
}

Names names_in_subscripts(const Block& block, const std::function<bool(const std::string&)>& is_array,
                          bool in_branches) {
  Names names;
  const std::function<void(const Node&, bool)> search = [&](const Node& node, bool is_subscript) {
    if (node.kind == Node::Kind::Name && is_subscript) names.insert(node.text);
    const bool is_shifted = node.kind == Node::Kind::Operator &&
                            (node.text == "plus" || node.text == "minus") &&
                            node.children[1].kind == Node::Kind::Number &&
                            node.children[1].number == std::floor(node.children[1].number);
    const bool is_element = node.kind == Node::Kind::Apply && is_array(node.children[0].text);
    for (size_t at = 0; at < node.children.size(); ++at)
      search(node.children[at], is_element ? at > 0 : is_subscript && is_shifted);
  };
  for (const Command& command : block) {
    search(command.value, false);
    for (const Node& target : command.targets) search(target, false);
    if (command.kind == CommandKind::If && !in_branches) continue;
    add(names, names_in_subscripts(command.body, is_array, in_branches));
    add(names, names_in_subscripts(command.otherwise, is_array, in_branches));
  }
  return names;
}

bool picks_members(const Command& loop, const std::function<bool(const std::string&)>& is_list) {
  Names varying;
  for (const std::string& name : loop.assigned) {
    if (touches(loop.carried, name) || (loop.kind == CommandKind::For && name == loop.targets[0].text))
      varying.insert(name);
  }
  add_dependent(loop.body, varying);
  const auto has_varying_subscript = [&](const Node& node) {
    return std::any_of(node.children.begin() + 1, node.children.end(),
                       [&](const Node& subscript) { return shares_a_name(names_in(subscript), varying); });
  };
  const std::function<bool(const Node&)> picks = [&](const Node& node) {
    const bool is_pick = node.kind == Node::Kind::CellIndex || node.kind == Node::Kind::Field ||
                         (node.kind == Node::Kind::Apply && is_list(node.children[0].text));
    // As in s(k).x = 1, which makes s.
    const bool is_new_struct = node.kind == Node::Kind::Field && node.children[0].kind == Node::Kind::Apply &&
                               !is_fi_property(node.children[1].text) &&
                               loop.assigned.contains(variable_of(node));
    return (is_pick && has_varying_subscript(node)) ||
           (is_new_struct && has_varying_subscript(node.children[0])) ||
           std::ranges::any_of(node.children, picks);
  };
  const std::function<bool(const Command&)> search = [&](const Command& command) {
    const bool is_own_range = &command == &loop && loop.kind == CommandKind::For;
    return (!is_own_range && picks(command.value)) || std::ranges::any_of(command.targets, picks) ||
           std::ranges::any_of(command.body, search) || std::ranges::any_of(command.otherwise, search);
  };
  return search(loop);
}

bool shares_a_name(const Names& a, const Names& b) {
  return std::any_of(a.begin(), a.end(), [&](const std::string& name) { return touches(b, name); });
}

bool is_same_syntax(const Node& a, const Node& b) {
  return a.kind == b.kind && a.text == b.text && a.number == b.number &&
         std::equal(a.children.begin(), a.children.end(), b.children.begin(), b.children.end(),
                    is_same_syntax);
}

std::string variable_of(const Node& target) {
  return target.children.empty() ? target.text : variable_of(target.children[0]);
}

}  // namespace kpnc::matlab
