#include "frontend/c/nests/certain_faults.hpp"

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/syntax/library_functions.hpp"

namespace kpnc::c_source {

bool runs_whatever_the_data(const Location& line, const Unit& unit, const Usage& usage) {
  Variables known;
  for (const auto& [loop, counters] : usage.loop_locals) known.insert(counters.begin(), counters.end());
  for (const Declaration* argument : unit.kernel->arguments) {
    if (argument->type.is_integer() && usage.control.contains(argument)) known.insert(argument);
  }
  const auto is_data = [&](const Node& part) {
    return part.form == Form::Deref || part.form == Form::Call || part.form == Form::Member ||
           (part.form == Form::Variable && !known.contains(part.variable) && !constant_expression(part));
  };
  const auto is_jump = [](const Node& part) {
    return (part.form >= Form::Switch && part.form <= Form::Return) || ends_program(part);
  };
  const auto is_on_line = [&](const Node& part) {
    return part.location.file == line.file && part.location.line == line.line;
  };
  bool is_certain = true;
  walk_with_callees(*unit.kernel_code, [&](const Node& node) {
    const bool chooses = node.form == Form::If || node.form == Form::Conditional || node.form == Form::And ||
                         node.form == Form::Or || node.form == Form::Switch || is_loop(node);
    if (!chooses || !contains(node[0], is_data)) return;
    is_certain = is_certain && !contains(node, is_jump);
    walk_with_callees(node, [&](const Node& part) { is_certain = is_certain && !is_on_line(part); });
  });
  return is_certain;
}

}  // namespace kpnc::c_source
