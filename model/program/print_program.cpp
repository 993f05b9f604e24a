#include "model/program/print_program.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "model/polyhedra/index_expr.hpp"

namespace kpnc {
namespace {

constexpr size_t kLongestInline = 60;

// Broken forms are printed too, so the number may be out of range.
template <typename Items>
std::string name_in(const Items& items, size_t number) {
  return number < items.size() ? items[number].name : "?";
}

std::string variable_text(std::span<const Variable> variables, size_t number) {
  return fmt::format("{}#{}", name_in(variables, number), number);
}

std::string variables_text(std::span<const Variable> variables, const std::vector<size_t>& numbers) {
  std::vector<std::string> names;
  for (const size_t number : numbers) names.push_back(variable_text(variables, number));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string node_text(const Kernel& kernel, std::span<const Variable> variables, const Expr& node,
                      const std::vector<std::string>& operands) {
  const std::string all = fmt::format("{}", fmt::join(operands, ", "));
  switch (node.op) {
    case Op::Constant:
      if (node.type.kind == Kind::Opaque) return node.type.name() + "()";
      return fmt::format("{}({})", node.type.name(), to_string(node.type, node.value));
    case Op::Operand:
    case Op::Index:
    case Op::Test: return fmt::format("{}{}", name_of(node.op), node.slot);
    case Op::Variable: return variable_text(variables, node.slot);
    case Op::Element: return fmt::format("{}[{}]", variable_text(variables, node.slot), all);
    case Op::Call: return fmt::format("call {}#{}({})", name_in(kernel.functions, node.slot), node.slot, all);
    case Op::Result: return fmt::format("{}.{}", all, node.slot);
    case Op::Load: return fmt::format("{}[{}]", name_in(kernel.arrays, node.slot), operands.back());
    case Op::Reinterpret:
    case Op::Convert:
    case Op::Saturate: return fmt::format("{}<{}>({})", name_of(node.op), node.type.name(), all);
    default: return fmt::format("{}({})", name_of(node.op), all);
  }
}

std::string counter_text(const Counter& counter) {
  return (counter.is_descending ? "minus_" : "") + counter.name;
}

isl::map with_counters(const Computation& computation, isl::map map) {
  for (unsigned at = 0; at < std::min<size_t>(map.domain_tuple_dim(), computation.counters.size()); ++at) {
    map = own(
        isl_map_set_dim_name(map.release(), isl_dim_in, at, counter_text(computation.counters[at]).c_str()));
  }
  return map;
}

std::string set_text(const Computation& computation, const isl::set& set) {
  return isl_text(with_counters(computation, own(isl_map_from_domain(set.copy()))).domain());
}

void print_variables(Outline& out, std::span<const Variable> variables) {
  for (size_t at = 0; at < variables.size(); ++at) {
    const Variable& variable = variables[at];
    out.line("variable {}: {}{}{}", variable_text(variables, at), variable.type.name(),
             variable.length ? fmt::format("[{}]", *variable.length) : "",
             variable.state_slot ? fmt::format(", in slot {} of the state", *variable.state_slot) : "");
  }
}

void print_step(Outline& out, const Kernel& kernel, const Function& function, const Step& step) {
  const std::vector<std::string> values = print_expressions(out, kernel, step.values, function.variables);
  const std::string targets = variables_text(function.variables, step.variables);
  const std::string place = line_comment(step.location);
  const auto print_inside = [&](const std::string& heading, const char* tail_heading) {
    out.nest(heading + place, [&] { print_steps(out, kernel, function, step.body); });
    if (!step.tail.empty()) out.nest(tail_heading, [&] { print_steps(out, kernel, function, step.tail); });
  };
  switch (step.kind) {
    case Step::Kind::Assign:
      return out.line("{}{}{}{}", targets, targets.empty() ? "run " : " = ", fmt::join(values, ", "), place);
    case Step::Kind::Store: return out.line("{}[{}{}", targets, fmt::join(values, "] = "), place);
    case Step::Kind::If: return print_inside(fmt::format("if {}", fmt::join(values, ", ")), "else");
    case Step::Kind::Loop: return print_inside("loop", "before each repeat");
    case Step::Kind::Break: return out.line("break{}", place);
    case Step::Kind::Continue: return out.line("continue{}", place);
    case Step::Kind::Return: return out.line("return{}", place);
    case Step::Kind::Fail: return out.line("fail \"{}\"{}", step.message, place);
    case Step::Kind::Warn: return out.line("warn \"{}\"{}", step.message, place);
  }
}

void print_array(Outline& out, const Kernel& kernel, size_t number) {
  const Array& array = kernel.arrays[number];
  const auto value_text = [](const isl::pw_aff& value) {
    return to_string(index_value(value, value.domain()));
  };
  std::string dimensions;
  for (const auto& [first, extent] : array.dimensions)
    dimensions += fmt::format("[{} from {}]", value_text(extent), value_text(first));
  out.line("array {}: {}{}{}{}", array_text(kernel, number), array.type.name(), dimensions,
           array.is_input ? ", input" : "", array.is_output ? ", output" : "");
}

void print_binding(Outline& out, const Kernel& kernel, std::string_view role, const Binding& binding) {
  std::string meaning = "unused";
  if (binding.array) meaning = array_text(kernel, *binding.array);
  if (binding.imaginary) meaning += " + i " + array_text(kernel, *binding.imaginary);
  if (binding.parameter) meaning = "the size " + *binding.parameter;
  if (binding.fixed) {
    meaning = "fixed at";
    for (const Value& value : *binding.fixed) meaning += " " + to_string(binding.type, value);
  }
  out.line("{} {}: {}, {}", role, binding.name, binding.is_text ? "char" : binding.type.name(), meaning);
}

}  // namespace

std::string line_comment(const Location& location) {
  return location.line > 0 ? fmt::format("  # line {}", location.line) : "";
}

std::string array_text(const Kernel& kernel, size_t array) {
  return fmt::format("{}#{}", name_in(kernel.arrays, array), array);
}

std::string firings_text(const Computation& computation, const isl::set& firings) {
  const bool fits = rank_of(firings) == rank_of(computation.domain);
  return set_text(computation, fits ? firings.gist(computation.domain) : firings);
}

std::string relation_text(const Computation& computation, const isl::map& from_firings) {
  const bool fits = from_firings.domain_tuple_dim() == rank_of(computation.domain);
  return isl_text(
      with_counters(computation, fits ? from_firings.gist_domain(computation.domain) : from_firings));
}

std::string access_text(const Kernel& kernel, const Computation& computation, const Access& access) {
  return array_text(kernel, access.array) + " " + relation_text(computation, access.element.as_map());
}

std::vector<std::string> print_expressions(Outline& out, const Kernel& kernel, std::span<const ExprPtr> roots,
                                           std::span<const Variable> variables) {
  const std::vector<ExprPtr> nodes = in_evaluation_order(roots);
  std::unordered_map<const Expr*, int> uses;
  for (const ExprPtr& root : roots) ++uses[root.get()];
  for (const ExprPtr& node : nodes) {
    for (const ExprPtr& operand : node->operands) ++uses[operand.get()];
  }
  std::unordered_map<const Expr*, std::string> texts;
  const auto texts_of = [&](std::span<const ExprPtr> some) {
    std::vector<std::string> found;
    for (const ExprPtr& node : some) found.push_back(texts.at(node.get()));
    return found;
  };
  int names = 0;
  for (const ExprPtr& node : nodes) {
    std::string& text = texts[node.get()] = node_text(kernel, variables, *node, texts_of(node->operands));
    const bool is_call = node->op == Op::Call;
    if (!is_call && (node->operands.empty() || (uses[node.get()] == 1 && text.size() <= kLongestInline)))
      continue;
    out.line("%{}{} = {}", names, is_call ? "" : ": " + node->type.name(), text);
    text = fmt::format("%{}", names++);
  }
  return texts_of(roots);
}

void print_steps(Outline& out, const Kernel& kernel, const Function& function, std::span<const Step> steps) {
  for (const Step& step : steps) print_step(out, kernel, function, step);
}

void print_function(Outline& out, const Kernel& kernel, const Function& function) {
  const auto number = std::ranges::find(kernel.functions, &function, [](const Function& it) { return &it; });
  const std::string heading =
      fmt::format("function {}#{}({}) -> ({}){}{}{}{}", function.name, number - kernel.functions.begin(),
                  variables_text(function.variables, function.arguments),
                  variables_text(function.variables, function.results), function.is_linked ? ", linked" : "",
                  function.custom ? ", an operator" : "",
                  function.state ? ", with state " + name_in(kernel.states, *function.state) : "",
                  line_comment(function.location));
  out.nest(heading, [&] {
    print_variables(out, function.variables);
    print_steps(out, kernel, function, function.body);
  });
}

void print_kernel(Outline& out, const Kernel& kernel) {
  out.nest(fmt::format("kernel {}, {}-major", kernel.name, kernel.notation == Notation::C ? "row" : "column"),
           [&] {
             if (!kernel.parameters.empty())
               out.line("sizes {} in {}", fmt::join(kernel.parameters, ", "), isl_text(kernel.context));
             for (size_t at = 0; at < kernel.arrays.size(); ++at) print_array(out, kernel, at);
             for (const Binding& argument : kernel.arguments)
               print_binding(out, kernel, "argument", argument);
             for (const Binding& result : kernel.results) print_binding(out, kernel, "result", result);
             for (const State& state : kernel.states)
               out.nest("state " + state.name, [&] { print_variables(out, state.variables); });
             for (const Function& function : kernel.functions) print_function(out, kernel, function);
             for (const Note& note : kernel.notes)
               out.line("note: {}{}", note.text, line_comment(note.location));
           });
}

void print_firings(Outline& out, const Computation& computation) {
  out.line("for {}{}", set_text(computation, computation.domain),
           computation.implicit_rank == 0
               ? ""
               : fmt::format(", the last {} in any order", computation.implicit_rank));
  for (size_t at = 0; at < computation.indices.size(); ++at)
    out.line("index{} = {}", at, relation_text(computation, computation.indices[at].floor().as_map()));
  for (size_t at = 0; at < computation.tests.size(); ++at)
    out.line("test{} = {}", at, firings_text(computation, computation.tests[at]));
}

std::vector<std::string> print_graph(Outline& out, const Kernel& kernel, const Computation& computation) {
  const std::vector<std::string> roots = print_expressions(out, kernel, roots_of(computation));
  const auto values = roots.begin() + static_cast<ptrdiff_t>(computation.calls.size());
  if (values != roots.begin()) out.line("in order: {}", fmt::join(roots.begin(), values, ", "));
  return {values, roots.end()};
}

void print_statement(Outline& out, const Kernel& kernel, const Statement& statement) {
  const std::string heading =
      fmt::format("statement {} at {}{}", statement.name, fmt::join(statement.position, "."),
                  line_comment(statement.location));
  out.nest(heading, [&] {
    print_firings(out, statement);
    for (size_t at = 0; at < statement.reads.size(); ++at) {
      out.line("operand{} = {}{}", at, access_text(kernel, statement, statement.reads[at]),
               statement.reads[at].keeps_old_value ? ", the old value" : "");
    }
    const std::vector<std::string> values = print_graph(out, kernel, statement);
    for (size_t at = 0; at < statement.writes.size(); ++at)
      out.line("{} = {}", access_text(kernel, statement, statement.writes[at]),
               at < values.size() ? values[at] : "?");
  });
}

std::string to_text(const Program& program) {
  Outline out;
  print_kernel(out, program.kernel);
  for (const Statement& statement : program.statements) print_statement(out, program.kernel, statement);
  return out.text();
}

}  // namespace kpnc
