#include "frontend/matlab/lowering/statements/error_calls.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/expressions/operators.hpp"
#include "frontend/matlab/lowering/statements/dropped_calls.hpp"
#include "frontend/matlab/syntax/flow.hpp"

namespace kpnc::matlab {
namespace {

// The text of error('id:of:it', 'text', ...) or assert(condition, 'text', ...).
std::string message_of(const Node& call, size_t first) {
  std::string message;
  for (size_t at = first; at < call.children.size() && call.children[at].kind == Node::Kind::Text; ++at) {
    message = call.children[at].text;
    if (message.find(':') == std::string::npos || message.find(' ') != std::string::npos) break;
  }
  return message;
}

bool is_member(const Node& node) {
  return node.kind == Node::Kind::CellIndex || node.kind == Node::Kind::Field;
}

// Whether the message has text of its own. The name of a field is none.
bool has_words(const Node& node) {
  if (node.kind == Node::Kind::Text) return !node.text.empty();
  return !is_member(node) && std::ranges::any_of(node.children, has_words);
}

// Whether the message is a variable or a member, the result of a function that checks something, as in
// error(nargchk(1, 2, nargin)), or made of variables without a word of its own, as in [first second].
bool may_be_empty(CallFrame& frame, const Node& message) {
  if (is_member(message)) return true;
  if (message.kind == Node::Kind::Name || message.kind == Node::Kind::Apply) {
    const std::string name = variable_of(message);
    if (frame.is_variable(name) || frame.user_function(name).routine || name == "nargchk" ||
        name == "nargoutchk")
      return true;
  }
  const auto is_variable = [&](const std::string& name) { return frame.is_variable(name); };
  return !has_words(message) &&
         (message.kind == Node::Kind::Matrix || std::ranges::any_of(names_in(message), is_variable));
}

// error(m) does nothing if m is empty. A message that cannot be empty is not evaluated.
Condition has_message(CallFrame& frame, const Node& message) {
  if (message.kind == Node::Kind::Text) return !message.text.empty();
  if (!may_be_empty(frame, message)) return true;
  const std::string name = variable_of(message);
  if (frame.dropped.depends_on_path(name)) frame.dropped.check_is_kept(name, frame.target.here);
  return has_no_effect(frame, message, Use::Value) ? true : !evaluate(frame, message).is_empty().simplified();
}

// Octave's assert(observed, expected) compares the two, where MATLAB takes the second for a message.
void check_is_message(CallFrame& frame, const Node& message) {
  if (has_words(message) || has_no_effect(frame, message, Use::Value)) return;
  const Tensor value = evaluate(frame, message);
  if (!value.has_elements() || value.kind.is_text || value.kind.may_be_logical_or_text || is_void(value))
    return;
  refuse("unsupported-call", "the second argument of assert must be a message",
         "To compare two values, write assert(isequal(a, b)).");
}

}  // namespace

bool execute_error_call(CallFrame& frame, const Node& call) {
  const std::string name = variable_of(call);
  if (call.kind == Node::Kind::Operator || (name != "error" && name != "assert" && name != "print_usage") ||
      !frame.is_built_in(name))
    return false;
  const std::string message = message_of(call, name == "assert" ? 2 : 1);
  const auto raise = [&] {
    frame.place(call);
    frame.target.raise(frame.callee.is_library
                           ? message
                           : fmt::format("the kernel stops here: {}", message.empty() ? name : message));
  };
  if (name != "assert") {
    frame.target.branch(call.children.size() == 2 ? has_message(frame, call.children[1]) : true, raise);
  } else if (call.children.size() > 1) {
    if (call.children.size() > 2) check_is_message(frame, call.children[2]);
    frame.target.branch(!evaluate_condition(frame, call.children[1], false), raise);
  }
  return true;
}

}  // namespace kpnc::matlab
