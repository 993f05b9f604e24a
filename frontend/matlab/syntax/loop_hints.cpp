#include "frontend/matlab/syntax/loop_hints.hpp"

#include "frontend/matlab/syntax/flow.hpp"

namespace kpnc::matlab {
namespace {

// `flag` is the child that may switch it off, as in coder.unroll(false) and coder.unroll(range, false).
bool asks_to_unroll(const Node& call, size_t flag) {
  if (call.kind == Node::Kind::Operator || variable_of(call) != "coder.unroll") return false;
  if (call.children.size() <= flag) return true;
  const Node& given = call.children[flag];
  return given.kind == Node::Kind::Number ? given.number != 0 : given.text != "false";
}

void add_hints(const Block& block, std::vector<LoopHint>& hints) {
  for (size_t at = 0; at < block.size(); ++at) {
    const Command& command = block[at];
    const bool is_announced =
        at > 0 && block[at - 1].kind == Command::Kind::Evaluate && asks_to_unroll(block[at - 1].value, 1);
    if (command.kind == Command::Kind::For && (is_announced || asks_to_unroll(command.value, 2)))
      hints.push_back({LoopHint::Wish::Unroll, command.location});
    add_hints(command.body, hints);
    add_hints(command.otherwise, hints);
  }
}

}  // namespace

std::vector<LoopHint> loop_hints_in(const Unit& unit) {
  std::vector<LoopHint> hints;
  for (const Routine& function : unit.functions) add_hints(function.body, hints);
  return hints;
}

}  // namespace kpnc::matlab
