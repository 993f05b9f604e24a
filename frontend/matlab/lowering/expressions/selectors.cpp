#include "frontend/matlab/lowering/expressions/selectors.hpp"

#include <span>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/lowering/calls/calls.hpp"
#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/lowering/expressions/members.hpp"
#include "frontend/matlab/lowering/expressions/ranges.hpp"

namespace kpnc::matlab {
namespace {

// In a Program, y(find(x)) becomes y(x ~= 0): a mask has a static size, and a list of positions has not.
Tensor evaluate_lone_subscript(CallFrame& frame, const Node& node) {
  if (!frame.target.is_program() || !is_plain_find(frame, node)) return evaluate(frame, node);
  const Values tested = evaluate_arguments(frame, node);
  if (tested[0].effort.reads == 0 && !tested[0].kind.fi) return call_function(frame, "find", tested, 1)[0];
  return call_builtin("ne", frame.target, {tested[0], Scalar::number(0)}, 1)[0];
}

}  // namespace

bool is_plain_find(CallFrame& frame, const Node& node) {
  return node.kind == Node::Kind::Apply && node.children.size() == 2 &&
         node.children[0].kind == Node::Kind::Name && node.children[0].text == "find" &&
         frame.is_built_in("find");
}

std::vector<Selector> evaluate_selectors(CallFrame& frame, const Node& application, const Shape& shape) {
  std::vector<Selector> selectors;
  // The value of `end` depends on the number of subscripts, so lists such as c{:} are evaluated first.
  std::map<const Node*, Values> lists;
  size_t count = application.children.size() - 1;
  for (const Node& subscript : std::span(application.children).subspan(1)) {
    if (is_part_of_value(frame, subscript))
      count = count + (lists[&subscript] = evaluate_list(frame, subscript)).size() - 1;
  }
  for (const Node& subscript : std::span(application.children).subspan(1)) {
    frame.ends.push_back({shape, selectors.size(), count});
    const Values values =
        lists.contains(&subscript) ? lists.at(&subscript)
        : frame.target.has_regions() && is_range(subscript)
            ? Values{evaluate_range(frame, subscript, RangeUse::Subscript)}
            : Values{count == 1 ? evaluate_lone_subscript(frame, subscript) : evaluate(frame, subscript)};
    frame.ends.pop_back();
    for (const Tensor& value : values) {
      if (!value.has_elements()) refuse("wrong-class", described(value) + " cannot be a subscript");
      selectors.push_back(value.text() == ":" ? Selector() : without_fi(value));
    }
  }
  frame.place(application);
  return selectors;
}

}  // namespace kpnc::matlab
