// Tests the Verilog modules of custom operators against their definitions.
#include <fmt/core.h>

#include <algorithm>

#include "backend/c/writer.hpp"
#include "backend/verilog/print_module.hpp"
#include "driver/operators/checks.hpp"
#include "driver/operators/trial.hpp"
#include "driver/tools/verilator.hpp"

namespace kpnc {
namespace {

using namespace operator_test;

constexpr size_t kCallsOfVerilog = 1024;

// A module with its parameters.
struct UnitInUse {
  Operator unit;
  std::vector<Range> operand_ranges;  // Only for a generic module.

  bool operator==(const UnitInUse&) const = default;
};

Trial verilog_trial(const Operator& unit, const std::vector<Range>& ranges) {
  const CustomOperator& custom = *unit.custom;
  Words parameters;
  for (const Parameter& parameter : unit.parameters)
    parameters.push_back(fmt::format("{} = {}", parameter.name, parameter.value));
  Trial trial{
      custom, *custom.verilog_module,
      fmt::format("the module {}{}{}", unit.module, parameters.empty() ? "" : " with ", c::join(parameters))};
  for (const Variable& port : ports_of(custom))
    trial.encodings.push_back(
        {port.type, unit.port_bits[trial.encodings.size()], custom.is_generic || !port.type.is_float()});
  std::vector<Domain> domains;
  for (size_t at = 0; at < custom.arguments.size(); ++at) {
    const Type& type = custom.arguments[at].type;
    domains.push_back(custom.is_generic ? Domain{type, ranges[at]} : domain_of(type));
  }
  trial.calls = draw_calls(domains, kCallsOfVerilog);
  return trial;
}

// A module that feeds the unit its calls, with stalls between them, and writes what comes out.
std::string verilog_tester(const Operator& unit, size_t number) {
  const size_t count = unit.custom->arguments.size();
  std::string text = fmt::format(
      "module kpnc_tester_{0} (input logic clk, enable, input int step);\n"
      "  logic [63:0] words[0:{1}];\n  int file;\n"
      "  initial $readmemh(\"arguments_{0}.hex\", words);\n  initial file = $fopen(\"results_{0}.hex\", "
      "\"w\");\n",
      number, kCallsOfVerilog * count - 1);
  Words signals = {"clk", "enable"};
  std::string writes;
  for (size_t at = 0; at < unit.port_bits.size(); ++at) {
    const std::string& name = signals.emplace_back(fmt::format("port{}", at));
    const std::string value =
        fmt::format(" = {}'(words[step % {} * {} + {}])", unit.port_bits[at], kCallsOfVerilog, count, at);
    text += fmt::format("  wire [{}:0] {}{};\n", unit.port_bits[at] - 1, name, at < count ? value : "");
    if (at >= count) writes += fmt::format("    $fdisplay(file, \"%h\", {});\n", name);
  }
  return text + verilog::custom_instance(unit, "unit", signals) +
         fmt::format(
             "  always @(posedge clk) if (enable && step >= {}) begin\n{}    $fflush(file);\n  "
             "end\nendmodule\n",
             unit.latency, writes);
}

// Icarus starts at once, where Verilator takes seconds to build. But Verilator reads more of the language.
void simulate(const TemporaryFolder& folder, const Words& sources, const Trial& trial) {
  const Launch there = inside(folder);
  const bool is_compiled =
      is_installed("iverilog") &&
      run_tool({"iverilog"}, Words{"-g2012", "-s", "kpnc_operator_bench", "-o", "bench"} + sources, there)
              .status == 0;
  const Words top = {"--top-module", "kpnc_operator_bench", "-Wno-fatal"};
  if (!is_compiled) {
    const Outcome read =
        run_tool({"verilator", "verilator"}, Words{"--lint-only", "-Wno-lint"} + top + sources, there);
    if (read.status != 0) {
      trial.fail(
          "does not build",
          fmt::format(
              "{}Its ports are clk, enable, and the function's arguments and results{}.", read.errors,
              trial.custom.is_generic ? ", and its parameters WIDTH, SIGNED, SATURATE and LATENCY" : ""));
    }
    build_verilog_bench(folder, top + sources, "-O0");
  }
  const Outcome ran = is_compiled ? run_tool({"vvp", "iverilog"}, {"-n", "bench"}, there)
                                  : run_tool({folder / "bench"}, {}, there);
  if (ran.status != 0) trial.fail(fmt::format("stops its test ({})", ran.ending()), ran.output + ran.errors);
}

// Simulates the instances of one operator, side by side.
void check_instances(const std::vector<UnitInUse>& instances) {
  GeneratedFiles files;
  std::vector<Trial> trials;
  std::string testers, uses;
  int longest = 0;
  for (const auto& [unit, ranges] : instances) {
    const size_t number = trials.size();
    files[fmt::format("arguments_{}.hex", number)] =
        trials.emplace_back(verilog_trial(unit, ranges)).argument_words();
    testers += verilog_tester(unit, number);
    uses += fmt::format("  kpnc_tester_{0} tester_{0} (.clk, .enable, .step);\n", number);
    longest = std::max(longest, unit.latency);
  }
  files["kpnc_testers.sv"] = fmt::format(
      "{}module kpnc_testers (input logic clk, enable, input int step, output logic is_done);\n"
      "  assign is_done = step > {};\n{}endmodule\n",
      testers, static_cast<int>(kCallsOfVerilog) + longest, uses);
  add_embedded(files, "runtime/verilog/kpnc_operator_bench.sv");
  add_embedded(files, "runtime/verilog/verilator_main.cpp");
  const Words sources =
      verilog::add_custom_files(files, trials[0].custom) + Words{"kpnc_testers.sv", "kpnc_operator_bench.sv"};
  const TemporaryFolder folder;
  write_files(folder.path(), files);
  simulate(folder, sources, trials[0]);
  for (size_t number = 0; number < trials.size(); ++number) {
    trials[number].compare(read_file(folder / fmt::format("results_{}.hex", number)),
                           fmt::format("Its results are due after {} rising edges of clk at which enable "
                                       "holds, and must round, saturate or wrap as the definition's do.",
                                       instances[number].unit.latency));
  }
}

}  // namespace

void check_verilog_modules(const Circuit& circuit) {
  std::map<std::string, std::vector<UnitInUse>> by_operator;
  for (const ProcessPart& process : circuit.processes) {
    for (const Net net : custom_cells(process.module)) {
      const Cell& cell = process.module.cells[net];
      UnitInUse instance{*cell.unit};
      instance.unit.delay = 0;
      for (const Net input : cell.unit->custom->is_generic ? cell.inputs : std::vector<Net>())
        instance.operand_ranges.push_back(process.module.cells[input].range);
      std::vector<UnitInUse>& instances = by_operator[cell.unit->custom->name];
      if (std::ranges::count(instances, instance) == 0) instances.push_back(instance);
    }
  }
  for (const auto& [name, instances] : by_operator) check_instances(instances);
}

}  // namespace kpnc
