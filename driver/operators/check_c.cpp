// Tests the C functions of custom operators against their definitions.
#include <fmt/core.h>

#include "backend/c/kernel_printer.hpp"
#include "driver/operators/checks.hpp"
#include "driver/operators/trial.hpp"
#include "driver/system/files.hpp"
#include "driver/tools/compilers.hpp"

namespace kpnc {
namespace {

using namespace operator_test;

constexpr size_t kCallsOfC = 4096;

std::string prototype_of(const CustomOperator& custom) {
  Words parameters;
  for (const Variable& argument : custom.arguments)
    parameters.push_back(c::type_name(argument.type) + " " + argument.name);
  const bool is_returned = custom.results.size() == 1;
  for (const Variable& result : is_returned ? std::vector<Variable>() : custom.results)
    parameters.push_back(c::type_name(result.type) + "* " + result.name);
  return fmt::format("{} {}({})", is_returned ? c::type_name(custom.results[0].type) : "void",
                     custom.c_function->name, c::join(parameters));
}

// A program that tests the C function of the operator whose number is its argument. It includes the
// operators' files as generated code does.
std::string c_program(std::span<const OperatorPtr> operators) {
  c::Writer out;
  out.line("#include \"kpnc_math.h\"");
  for (const SourceFile* file : c_files_of(operators))
    out.line("#line 1 {}\n{}", c::string_literal(file->path), plain_text(*file));
  out.line("#line 1 \"the test of the operators\"\n#include \"kpnc_operator_test.h\"");
  out.open("int main(int kpnc_count, char** kpnc_words)");
  out.line("const int kpnc_which = atoi(kpnc_words[kpnc_count - 1]);");
  for (size_t number = 0; number < operators.size(); ++number) {
    const CustomOperator& custom = *operators[number];
    out.open("for (int kpnc_call = 0; kpnc_which == {} && kpnc_call < {}; ++kpnc_call)", number, kCallsOfC);
    Words arguments, results;
    for (const Variable& argument : custom.arguments) {
      arguments.push_back(fmt::format("kpnc_in{}", arguments.size()));
      out.line("KPNC_ARGUMENT({}, {});", c::type_name(argument.type), arguments.back());
    }
    for (const Variable& result : custom.results) {
      results.push_back(fmt::format("kpnc_out{}", results.size()));
      out.line("{} {}[1] = {{0}};", c::type_name(result.type), results.back());
    }
    out.line("{}", c::operator_call(custom, arguments, results));
    for (const std::string& result : results) out.line("kpnc_write_word({0}, sizeof {0});", result);
    out.close();
  }
  out.close();
  return out.text();
}

// Builds FOLDER/test.
Outcome build_c_program(const TemporaryFolder& folder, std::span<const OperatorPtr> operators,
                        Dialect dialect) {
  GeneratedFiles files = {{"test.c", c_program(operators)}};
  add_embedded(files, "runtime/kpnc_math.h");
  add_embedded(files, "runtime/kpnc_system.h");
  add_embedded(files, "runtime/kpnc_operator_test.h");
  write_files(folder.path(), files);
  const Words build = {"-O2", "-ffp-contract=off", folder / "test.c", "-lm", "-o", folder / "test"};
  if (dialect == Dialect::Cxx) return run_compiler(Dialect::Cxx, Words{"-x", "c++"} + build);
  return run_compiler(Dialect::C, build + Words{"-Werror=implicit-function-declaration",
                                                "-Werror=incompatible-pointer-types"});
}

Trial c_trial(const CustomOperator& custom) {
  Trial trial{custom, *custom.c_function, "the C function " + custom.c_function->name};
  std::vector<Domain> domains;
  for (const Variable& argument : custom.arguments) domains.push_back(domain_of(argument.type));
  for (const Variable& port : ports_of(custom))
    trial.encodings.push_back({port.type, port.type.bits(), false});
  trial.calls = draw_calls(domains, kCallsOfC);
  return trial;
}

}  // namespace

void check_c_functions(std::span<const OperatorPtr> operators, Dialect dialect) {
  if (operators.empty()) return;
  const TemporaryFolder folder;
  if (build_c_program(folder, operators, dialect).status != 0) {
    require_working_compiler(dialect);
    for (size_t count = 1; count <= operators.size(); ++count) {
      const Outcome built = build_c_program(folder, operators.first(count), dialect);
      if (built.status == 0) continue;
      const CustomOperator& custom = *operators[count - 1];
      c_trial(custom).fail(fmt::format("does not build as {}", dialect == Dialect::C ? "C" : "C++"),
                           fmt::format("{}Define static inline {}.", built.errors, prototype_of(custom)));
    }
  }
  for (size_t number = 0; number < operators.size(); ++number) {
    const Trial trial = c_trial(*operators[number]);
    write_file(folder / "arguments.hex", trial.argument_words());
    write_file(folder / "results.hex", "");
    const Outcome ran = run_tool({folder / "test"}, {std::to_string(number)}, inside(folder));
    if (ran.status != 0)
      trial.fail(fmt::format("stops its test ({})", ran.ending()),
                 ran.errors + "It must take every value of its arguments.");
    trial.compare(read_file(folder / "results.hex"),
                  "It must round, saturate or wrap after each operation, as the definition does.");
  }
}

}  // namespace kpnc
