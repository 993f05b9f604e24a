#include "driver/operators/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <random>
#include <sstream>

#include "backend/c/kernel_printer.hpp"
#include "backend/verilog/print_module.hpp"
#include "driver/linked_c.hpp"
#include "driver/tools/verilator.hpp"
#include "model/circuit.hpp"
#include "model/custom_operator.hpp"

namespace kpnc {
namespace {

constexpr size_t kCallsOfC = 4096;
constexpr size_t kCallsOfVerilog = 1024;

using Values = std::vector<Value>;

// What one argument may be. Without a range it is any float.
struct Domain {
  Type type;
  std::optional<Range> range;
};

Domain domain_of(const Type& type) {
  return {type, type.is_float() ? std::nullopt : std::optional(Range{type.lowest(), type.highest()})};
}

// A limit, a number near zero or near a power of two, or any.
WideInt draw_whole(const Range& range, std::mt19937_64& dice) {
  const auto near = static_cast<WideInt>(dice() % 3) - 1;
  const WideInt size = power_of_two(static_cast<int>(dice() % static_cast<unsigned>(range.bits() + 1)));
  const WideInt sign = range.is_signed() && dice() % 2 == 0 ? -1 : 1;
  const WideInt any = dice();
  const WideInt choices[] = {
      range.low + near,   range.high + near,   near,
      sign * size + near, sign * (any % size), range.low + any % (range.high - range.low + 1)};
  return std::clamp(choices[dice() % std::size(choices)], range.low, range.high);
}

// Most have full significands and like sizes, so that a rounding that is left out shows.
template <typename Float>
double draw_float(std::mt19937_64& dice) {
  using Limits = std::numeric_limits<Float>;
  const Float special[] = {0,
                           0,
                           1,
                           0.5,
                           Limits::infinity(),
                           Limits::quiet_NaN(),
                           Limits::max(),
                           Limits::min(),
                           Limits::denorm_min()};
  const uint64_t kind = dice() % 8;
  const uint64_t exponents = kind == 2 ? 2 * Limits::max_exponent : 8;
  const int exponent = static_cast<int>(dice() % exponents) - static_cast<int>(exponents / 2) - 64;
  const Float size = kind == 0   ? special[dice() % std::size(special)]
                     : kind == 1 ? static_cast<Float>(dice() % 300)
                                 : std::ldexp(static_cast<Float>(dice()), exponent);
  return dice() % 2 == 0 ? size : -size;
}

std::vector<Values> draw_calls(const std::vector<Domain>& domains, size_t count) {
  std::mt19937_64 dice;
  std::vector<Values> calls(count);
  for (Values& arguments : calls) {
    for (const auto& [type, range] : domains) {
      if (!range) {
        arguments.push_back(
            Value::of_float(type == Kind::F32 ? draw_float<float>(dice) : draw_float<double>(dice)));
        continue;
      }
      const WideInt number = draw_whole(*range, dice);
      arguments.push_back(type.is_float() ? Value::of_float(static_cast<double>(number))
                                          : Value{static_cast<uint64_t>(number)});
    }
  }
  return calls;
}

// How a value lies in an argument or a result: as C stores it, or as a whole number of so many bits.
struct Encoding {
  Type type;
  int bits;
  bool is_whole;

  uint64_t word_of(const Value& value) const {
    uint64_t word = 0;
    store_value(type, value, reinterpret_cast<std::byte*>(&word), static_cast<size_t>(type.bytes()));
    if (is_whole && type.is_float()) word = static_cast<uint64_t>(static_cast<int64_t>(value.as_float()));
    return word & static_cast<uint64_t>(Range::of_bits(bits).high);
  }

  Value value_of(uint64_t word) const {
    if (!is_whole)
      return load_value(type, reinterpret_cast<const std::byte*>(&word), static_cast<size_t>(type.bytes()));
    if (!type.is_signed() && !type.is_float()) return {word};
    const int64_t number = static_cast<int64_t>(word << (64 - bits)) >> (64 - bits);
    return type.is_float() ? Value::of_float(static_cast<double>(number)) : Value::of_int(number);
  }

  // All NaNs are alike, and a whole number has one zero.
  bool is_same(const Value& a, const Value& b) const {
    if (!type.is_float()) return a.bits == b.bits;
    return is_whole ? a.as_float() == b.as_float()
                    : a.bits == b.bits || (std::isnan(a.as_float()) && std::isnan(b.as_float()));
  }
};

// One implementation under test.
struct Trial {
  const CustomOperator& custom;
  const Implementation& implementation;
  std::string title;                // "the C function mac"
  std::vector<Encoding> encodings;  // Of the arguments, then of the results.
  std::vector<Values> calls;

  [[noreturn]] void fail(const std::string& cause, const std::string& way_out) const {
    throw WrongOperator(implementation.location,
                        fmt::format("{}, for the operator {}, {}", title, custom.name, cause), way_out);
  }

  std::string argument_words() const {
    std::string text;
    for (const Values& arguments : calls) {
      for (size_t at = 0; at < arguments.size(); ++at)
        text += fmt::format("{:x}\n", encodings[at].word_of(arguments[at]));
    }
    return text;
  }

  void compare(const std::string& result_words, const std::string& way_out) const {
    std::istringstream words(result_words);
    for (const Values& arguments : calls) {
      std::vector<ExprPtr> constants;
      for (const Value& value : arguments)
        constants.push_back(make_constant(encodings[constants.size()].type, value));
      const std::vector<ExprPtr> wanted = definition_on(custom, constants);
      for (size_t at = 0; at < wanted.size(); ++at) {
        const Encoding& encoding = encodings[arguments.size() + at];
        std::string word = "nothing";
        words >> word;
        uint64_t bits = 0;
        const bool is_number = std::from_chars(word.data(), word.data() + word.size(), bits, 16).ptr ==
                               word.data() + word.size();
        if (is_number && encoding.is_same(encoding.value_of(bits), wanted[at]->value)) continue;
        Words given;
        for (const ExprPtr& constant : constants)
          given.push_back(fmt::format("{} = {}", custom.arguments[given.size()].name, to_string(constant)));
        fail(fmt::format("gives {} = {} where the definition gives {}, on {}", custom.results[at].name,
                         is_number ? to_string(encoding.type, encoding.value_of(bits)) : word,
                         to_string(wanted[at]), c::join(given)),
             way_out);
      }
    }
  }
};

std::vector<Variable> ports_of(const CustomOperator& custom) {
  std::vector<Variable> ports = custom.arguments;
  ports.insert(ports.end(), custom.results.begin(), custom.results.end());
  return ports;
}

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

// The files stand as they do in generated code. The program's argument is the number of an operator.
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

// As FOLDER/test.
Outcome build_c_program(const TemporaryFolder& folder, std::span<const OperatorPtr> operators,
                        Dialect dialect) {
  GeneratedFiles files = {{"test.c", c_program(operators)}};
  add_embedded(files, "runtime/kpnc_math.h");
  add_embedded(files, "runtime/kpnc_operator_test.h");
  write_files(folder.path(), files);
  const Words build = {"-O2", "-ffp-contract=off", folder / "test.c", "-lm", "-o", folder / "test"};
  if (dialect == Dialect::C)
    return run_c_compiler(
        build + Words{"-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"});
  const Words cxx = words_of_variable("CXX", "c++");
  return run_tool({cxx[0], "g++"}, Words(cxx.begin() + 1, cxx.end()) + Words{"-x", "c++"} + build +
                                       words_of_variable("KPNC_CXXFLAGS"));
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

using Instances = std::vector<std::pair<Operator, std::vector<Range>>>;  // With the ranges of their operands.

// Icarus starts at once, where Verilator takes seconds to build. But Verilator reads more of the language.
void simulate(const TemporaryFolder& folder, const Words& sources, const Trial& trial) {
  const Launch there{.folder = folder.path()};
  bool is_compiled = false;
  try {
    is_compiled =
        run_tool({"iverilog"}, Words{"-g2012", "-s", "kpnc_operator_bench", "-o", "bench"} + sources, there)
            .status == 0;
  } catch (const UserError&) {
    // It is not installed.
  }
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

// They are all of one operator.
void check_instances(const Instances& instances) {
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
                                       instances[number].first.latency));
  }
}

}  // namespace

void check_c_functions(std::span<const OperatorPtr> operators, Dialect dialect) {
  if (operators.empty()) return;
  const TemporaryFolder folder;
  if (build_c_program(folder, operators, dialect).status != 0) {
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
    const Outcome ran = run_tool({folder / "test"}, {std::to_string(number)}, {.folder = folder.path()});
    if (ran.status != 0)
      trial.fail(fmt::format("stops its test ({})", ran.ending()),
                 ran.errors + "It must take every value of its arguments.");
    trial.compare(read_file(folder / "results.hex"),
                  "It must round, saturate or wrap after each operation, as the definition does.");
  }
}

void check_verilog_modules(const Circuit& circuit) {
  std::map<std::string, Instances> by_operator;
  for (const ProcessPart& process : circuit.processes) {
    for (const Net net : custom_cells(process.module)) {
      const Cell& cell = process.module.cells[net];
      Instances::value_type instance{*cell.unit, {}};
      instance.first.delay = 0;
      for (const Net input : cell.unit->custom->is_generic ? cell.inputs : std::vector<Net>())
        instance.second.push_back(process.module.cells[input].range);
      Instances& instances = by_operator[cell.unit->custom->name];
      if (std::ranges::count(instances, instance) == 0) instances.push_back(instance);
    }
  }
  for (const auto& [name, instances] : by_operator) check_instances(instances);
}

}  // namespace kpnc
