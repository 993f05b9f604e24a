#include "frontend/matlab/lowering/variables/script_tokens.hpp"

#include <fmt/core.h>

#include "frontend/matlab/lowering/calls/linked_calls.hpp"
#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/frame.hpp"
#include "frontend/matlab/syntax/flow.hpp"

namespace kpnc::matlab {

void ScriptTokens::find(CallFrame& frame, const Block& block) {
  for (const Command& command : block) {
    for (const Node& target : command.targets) {
      const std::string name = variable_of(target);
      const bool is_token = target.kind == Node::Kind::Apply ||
                            frame.session.declarations.types.contains(name) || is_linked_call(frame, command);
      if (is_token && command.kind == Command::Kind::Assign && !name.empty()) names_.insert(name);
    }
    find(frame, command.body);
    find(frame, command.otherwise);
  }
}

Write token_of(CallFrame& frame, const Node& node) {
  const std::string name = variable_of(node);
  Subscripts subscripts;
  for (size_t at = 1; at < node.children.size(); ++at) {
    if (node.children[at].kind == Node::Kind::Colon)
      refuse("wrong-shape", "a script's arrays have no sizes, so ':' has no meaning");
    subscripts.push_back(frame.target.to_index(
        frame.target.to_scalar(evaluate(frame, node.children[at]), "a subscript in a script"),
        "the subscript"));
  }
  frame.place(node);
  auto home = frame.scope.homes.find(name);
  if (home == frame.scope.homes.end()) {
    home = frame.scope.homes.emplace(
        name, frame.session.program().allocate_tokens(name, frame.session.declarations.token_type(name),
                                                      subscripts.size()));
  }
  const Storage& storage = home->second;
  if (storage.layout.shape.size() != subscripts.size()) {
    refuse("wrong-shape", fmt::format("'{}' has {} subscripts here, and {} before", name, subscripts.size(),
                                      storage.layout.shape.size()));
  }
  return {storage, subscripts, frame.target.load(storage, subscripts)};
}

}  // namespace kpnc::matlab
