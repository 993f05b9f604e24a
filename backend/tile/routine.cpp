#include "backend/tile/routine.hpp"

#include <sstream>

namespace kpnc::pthread {

TileFile::TileFile(const TilePlan& plan, const Interface& interface)
    : plan(plan),
      scope(interface.scope),
      printer(plan.kernel, scope),
      team(scope.claim("team")),
      variables(interface.parameters) {
  for (size_t at = 0; at < plan.kernel.arrays.size(); ++at) {
    const Array& array = plan.kernel.arrays[at];
    // An argument that the kernel changes but does not return is worked on in a copy.
    const bool is_callers =
        interface.array_names.contains(at) && (array.is_output || !plan.storage[at].is_written);
    arrays.push_back(is_callers ? interface.array_names.at(at) : scope.claim(array.name));
  }
  for (const State& state : plan.kernel.states) states.push_back(scope.claim("state_" + state.name));
}

const std::string& TileFile::variable(const std::string& name) {
  if (!variables.contains(name)) variables[name] = scope.claim(name.substr(0, name.find('@')));
  return variables[name];
}

std::string Routine::need(const std::string& name, const std::string& type) {
  if (!declared_.contains(name)) needs[name] = type;
  return name;
}

std::string Routine::text(const IndexExpr& expr, const std::vector<std::string>& counters) {
  IndexSyntax syntax = c::index_syntax({}, counters);
  syntax.parameter = [&](const std::string& name) { return need(file.variables.at(name), "int64_t"); };
  return to_string(expr, syntax);
}

std::string Routine::array(size_t number) {
  const Array& array = file.plan.kernel.arrays[number];
  return need(file.arrays[number], fmt::format("{}{}*", file.plan.storage[number].is_written ? "" : "const ",
                                               c::type_name(array.type)));
}

std::string Routine::state(size_t number) {
  return need(file.states[number], file.printer.state_type(number) + "*");
}

std::string Routine::team() { return need(file.team, "kpnc_team*"); }

std::string Routine::declare(const std::string& variable) {
  return *declared_.insert(file.variable(variable)).first;
}

std::string Routine::pass_to(const Routine& callee) {
  std::vector<std::string> arguments;
  for (const auto& [name, type] : callee.needs) arguments.push_back(need(name, type));
  return c::join(arguments);
}

void Routine::finish(const std::string& head) const {
  file.out.open("{}", head);
  print_lines(file.out, body);
  file.out.close();
  file.out.blank();
}

void print_lines(c::Writer& out, const c::Writer& lines) {
  std::istringstream text(lines.text());
  for (std::string line; std::getline(text, line);) out.line("{}", line);
}

}  // namespace kpnc::pthread
