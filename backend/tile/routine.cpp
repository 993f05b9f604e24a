#include "backend/tile/routine.hpp"

#include <algorithm>
#include <sstream>

namespace kpnc::pthread {

TileFile::TileFile(const TilePlan& plan, c::Names names, c::ParameterNames parameters,
                   const std::map<size_t, std::string>& given_arrays)
    : plan(plan),
      scope(std::move(names)),
      printer(plan.kernel, scope),
      team(scope.claim("team")),
      variables(std::move(parameters)) {
  for (size_t at = 0; at < plan.kernel.arrays.size(); ++at)
    arrays.push_back(given_arrays.contains(at) ? given_arrays.at(at)
                                               : scope.claim(plan.kernel.arrays[at].name));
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

IndexSyntax Routine::syntax(const std::vector<std::string>& counters) {
  IndexSyntax syntax = c::index_syntax({}, counters);
  syntax.parameter = [&](const std::string& name) { return need(file.variables.at(name), "int64_t"); };
  return syntax;
}

std::string Routine::text(const IndexExpr& expr, const std::vector<std::string>& counters) {
  return to_string(expr, syntax(counters));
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

bool fits_on_stack(const Type& type, std::optional<int64_t> length) {
  constexpr int64_t kLongest = 64;
  return length && *length <= kLongest && type.kind != Kind::Opaque;
}

std::optional<std::string> local_declaration(const TileFile& file, size_t array) {
  const Storage& storage = file.plan.storage[array];
  const Type& type = file.plan.kernel.arrays[array].type;
  if (storage.is_private || !fits_on_stack(type, storage.length.constant())) return std::nullopt;
  return fmt::format("{} {}[{}] = {{0}};", c::type_name(type), file.arrays[array],
                     std::max<int64_t>(1, *storage.length.constant()));
}

std::string allocated_length(Routine& routine, size_t array) {
  const Storage& storage = routine.file.plan.storage[array];
  std::string length = c::size_text(storage.length, routine.syntax());
  if (!storage.is_private) return length;
  return fmt::format("kpnc_times(kpnc_team_size({}), kpnc_private_length({}))", routine.file.team, length);
}

void print_notes(c::Writer& out, const std::vector<Note>& notes) {
  for (const Note& note : notes) out.comment(c::short_place(note.location) + ": " + note.text);
}

void print_lines(c::Writer& out, const c::Writer& lines) {
  std::istringstream text(lines.text());
  for (std::string line; std::getline(text, line);) out.line("{}", line);
}

}  // namespace kpnc::pthread
