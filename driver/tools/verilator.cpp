#include "driver/tools/verilator.hpp"
#include "driver/tools/compilers.hpp"

#include <fmt/core.h>

#include <set>

namespace kpnc {

Words verilate(const TemporaryFolder& folder, const Words& arguments) {
  const Tool verilator{"verilator", "verilator"};
  run_tool_or_fail(verilator, Words{"--cc", "--Mdir", "verilated"} + arguments, inside(folder));
  std::string root = run_tool_or_fail(verilator, {"--getenv", "VERILATOR_ROOT"}).output;
  root.erase(root.find_last_not_of('\n') + 1);
  // One file, so that Verilator's headers are compiled once.
  std::set<std::string> sources = {"verilated.cpp", "verilated_threads.cpp"};
  for (const auto& entry : std::filesystem::directory_iterator(folder / "verilated")) {
    if (entry.path().extension() == ".cpp") sources.insert(entry.path().filename());
  }
  std::string whole;
  for (const std::string& source : sources) whole += fmt::format("#include \"{}\"\n", source);
  write_file(folder / "verilated_model.cpp", whole);
  return {"-I" + root + "/include", "-I" + root + "/include/vltstd", "-I" + folder / "verilated", "-pthread",
          folder / "verilated_model.cpp"};
}

void build_verilog_bench(const TemporaryFolder& folder, const Words& arguments,
                         const std::string& optimisation) {
  const Words model = verilate(folder, Words{"--prefix", "Vbench"} + arguments);
  write_file(model.back(), read_file(model.back()) + "#include \"verilator_main.cpp\"\n");
  compile_generated_cxx(model + Words{"-w", optimisation, "-o", folder / "bench"});
}

}  // namespace kpnc
