#include "driver/c_program.hpp"

#include <sstream>

#include "driver/tools/compilers.hpp"
#include "runtime/kpnc_interface.h"

namespace kpnc {
namespace {

constexpr const char* kReportFile = "report.txt";

// The sizes reach the kernel as arguments from another file, so it is the symbolic code that runs.
std::string main_program(const Kernel& kernel, const RunData& inputs, const TemporaryFolder& folder,
                         int threads) {
  const pthread::Interface interface(kernel);
  c::Writer out;
  out.line("#define _GNU_SOURCE\n#include \"kpnc_harness.h\"\n#include \"{}\"", interface.header());
  out.open("int main(void)");
  std::vector<std::string> arguments;
  for (const std::string& name : kernel.parameters)
    arguments.push_back(std::to_string(inputs.parameters.at(name)));
  std::map<size_t, std::string> bytes;
  for (const size_t array : interface.arrays) {
    const auto count = evaluate(at_sizes(element_count(kernel, array), inputs.parameters));
    bytes[array] = fmt::format("(size_t){} * {}", count, kernel.arrays[array].type.bytes());
    const std::string start = kernel.arrays[array].is_input
                                  ? "kpnc_load_array(" + c::string_literal(array_file(folder, array)) + ", "
                                  : "kpnc_result_array(";
    out.line("void* {} = {}{});", arguments.emplace_back(fmt::format("array{}", array)), start, bytes[array]);
  }
  arguments.emplace_back("&run");
  out.line("static kpnc_traffic traffic[{}_channels + 1];", interface.function);
  out.line("kpnc_run run = {{.threads = {}, .traffic = traffic}};", threads);
  out.line("const int64_t start = kpnc_nanoseconds();");
  out.line("const kpnc_status status = {}({});", interface.function, c::join(arguments));
  out.line("const int64_t elapsed = kpnc_nanoseconds() - start;");
  for (const size_t array : interface.arrays) {
    if (kernel.arrays[array].is_output) {
      out.line("kpnc_save_array({}, array{}, {});", c::string_literal(array_file(folder, array)), array,
               bytes[array]);
    }
    out.line("free(array{});", array);
  }
  out.line("kpnc_save_report({}, status, &run, elapsed, {}_channels);",
           c::string_literal(folder / kReportFile), interface.function);
  out.close();
  return out.text();
}

// Throws unless the kernel ran to its end.
RunResult read_report(const Kernel& kernel, const std::string& text,
                      const std::vector<std::string>& channels) {
  std::istringstream report(text);
  RunResult result;
  int status = 0;
  size_t failure = 0;
  report >> status >> failure >> result.threads.emplace() >> result.seconds;
  result.seconds /= 1e9;
  for (const std::string& name : channels) {
    ChannelTraffic& traffic = result.channels.emplace_back(ChannelTraffic{name});
    report >> traffic.tokens >> traffic.peak_fill >> traffic.stalls;
  }
  ensure(!report.fail(), "the program's report is whole");
  std::string message;
  std::getline(report >> std::ws, message, '\0');
  if (status == KPNC_OK) return result;
  if (status == KPNC_STALLED) throw InternalError(message);
  if (status != KPNC_FAILED) throw UserError({}, message);
  fail_as_kernel(kernel, failure);
}

}  // namespace

pthread::CodeOptions code_options(Compilation& compilation) {
  return {compilation.linked().opaque_sizes(), compilation.options().threads};
}

RunResult run_c_program(Compilation& compilation, GeneratedFiles files, const RunData& inputs,
                        const std::vector<std::string>& channels, const Words& flags) {
  const Kernel& kernel = compilation.kernel();
  const TemporaryFolder folder;
  files["kpnc_main.c"] = main_program(kernel, inputs, folder, compilation.options().threads);
  add_embedded(files, "runtime/kpnc_harness.h");
  Words arguments = flags;
  if (!compilation.options().statistics.empty()) arguments.emplace_back("-DKPNC_STATISTICS");
  for (const auto& [name, text] : files) {
    write_file(folder / name, text);
    if (name.ends_with(".c")) arguments.push_back(folder / name);
  }
  compile_generated_c(arguments + compilation.linked().objects() +
                      Words{"-pthread", "-lm", "-o", folder / "program"});
  write_arrays(folder, inputs);

  const Outcome outcome = run_tool({folder / "program"}, {}, compilation.linked().launch());
  if (outcome.status != 0 || !std::filesystem::exists(folder / kReportFile))
    fail_unfinished(compilation, outcome);
  RunResult result = read_report(kernel, read_file(folder / kReportFile), channels);
  result.outputs = read_outputs(folder, kernel, inputs.parameters);
  return result;
}

}  // namespace kpnc
