#include "driver/tools/compilers.hpp"

#include <fmt/core.h>

#include "driver/system/files.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {
namespace {

struct Compiler {
  const char* language;
  const char* ending;
  const char* program_variable;
  const char* flags_variable;
  Tool usual;
};

Compiler compiler_of(Dialect dialect) {
  return dialect == Dialect::C ? Compiler{"C", ".c", "CC", "KPNC_CFLAGS", {"cc", "gcc"}}
                               : Compiler{"C++", ".cpp", "CXX", "KPNC_CXXFLAGS", {"c++", "g++"}};
}

void compile_generated(Dialect dialect, const Words& arguments) {
  const Outcome outcome = run_compiler(dialect, arguments);
  if (outcome.status == 0) return;
  require_working_compiler(dialect);
  throw InternalError(fmt::format("the generated {} does not build ({}):\n{}", compiler_of(dialect).language,
                                  outcome.ending(), outcome.errors));
}

}  // namespace

Outcome run_compiler(Dialect dialect, const Words& arguments) {
  const Compiler compiler = compiler_of(dialect);
  const Words chosen = words_of_variable(compiler.program_variable);
  const Words rest = arguments + words_of_variable(compiler.flags_variable);
  Outcome outcome = chosen.empty() ? run_tool(compiler.usual, rest)
                                   : run_tool({chosen[0]}, Words(chosen.begin() + 1, chosen.end()) + rest);
  rule_out_shortage(fmt::format("the {} compiler", compiler.language), outcome);
  return outcome;
}

void require_working_compiler(Dialect dialect) {
  const Compiler compiler = compiler_of(dialect);
  const TemporaryFolder folder;
  const std::string source = folder / "empty" + compiler.ending;
  // kpnc_math.h is included since it refuses flags that would change results, such as -ffast-math.
  write_file(folder / "kpnc_math.h", embedded_file("runtime/kpnc_math.h"));
  write_file(folder / "kpnc_system.h", embedded_file("runtime/kpnc_system.h"));
  write_file(source, "#include \"kpnc_math.h\"\nint main(void) { return 0; }\n");
  const Outcome outcome = run_compiler(dialect, {source, "-lm", "-o", folder / "empty"});
  if (outcome.status == 0) return;
  throw UserError(
      "tool-failed", {},
      fmt::format("the {} compiler cannot build an empty program ({})", compiler.language, outcome.ending()),
      fmt::format("{}Check the environment's {} and {}.", outcome.errors, compiler.program_variable,
                  compiler.flags_variable));
}

void compile_generated_c(const Words& arguments) { compile_generated(Dialect::C, arguments); }

void compile_generated_cxx(const Words& arguments) { compile_generated(Dialect::Cxx, arguments); }

}  // namespace kpnc
