// Libraries of operators, from their text to each target.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "driver/command_line.hpp"
#include "driver/operators/checks.hpp"
#include "frontend/matlab/operator_library.hpp"
#include "model/network/deadline_plan.hpp"
#include "tests/hardware/tools.hpp"
#include "tests/support/derived.hpp"
#include "transform/circuit/datapath/custom_instance.hpp"

namespace kpnc {
namespace {

using Catch::Contains;
using test::array;
using test::Derived;

const std::string kDsp = kSources + "/operators/dsp.m";

std::vector<OperatorPtr> shared(const std::vector<CustomOperator>& operators) {
  std::vector<OperatorPtr> pointers;
  for (const CustomOperator& custom : operators) pointers.push_back(std::make_shared<CustomOperator>(custom));
  return pointers;
}

std::vector<OperatorPtr> library_of(const std::string& text) {
  return shared(matlab::read_operators("ops.m", [&](const std::string& path) {
    return path == "ops.m" ? std::make_shared<const SourceFile>(SourceFile{path, text}) : read_source(path);
  }));
}

std::vector<OperatorPtr> dsp() { return shared(matlab::read_operators(kDsp, read_source)); }

NetworkOptions with(const std::vector<OperatorPtr>& operators,
                    const std::map<std::string, int64_t>& latencies = {}) {
  return {.operators = std::make_shared<OperatorLibrary>(OperatorLibrary{operators, latencies})};
}

// The operators with that verdict, by name.
Words named(const Derived& derived, Verdict verdict) {
  Words names;
  for (const OperatorUse& use : derived.network.operator_cover->matches) {
    if (use.verdict == verdict) names.push_back(use.custom->name);
  }
  std::ranges::sort(names);
  return names;
}

Outcome kpnc(const Words& words) {
  return run_forked([&] { return run_command_line(words); });
}

std::string succeed(const Words& words) {
  const Outcome outcome = kpnc(words);
  INFO(outcome.output + outcome.errors);
  REQUIRE(outcome.status == 0);
  return outcome.output;
}

TEST_CASE("a library's functions become patterns for their classes") {
  const std::vector<OperatorPtr> operators = library_of(R"(function y = mac(a, b, c)
    %latency 2;
    %arguments int16, int16, int32;
    y = wide(a) * wide(b) + c;
    end
    function y = wide(x)
    y = int32(x);
    end
    function [low, high] = sort2(a, b)
    %latency 1; Only the words before the semicolon count.
    %classes uint8;
    low = a; high = b;
    if b < a, low = b; high = a; end
    end
    function y = cube(x)
    %latency 3;
    %classes int8;
    assert(x < 100);
    y = x;
    for k = 1:2, y = y * x; end
    end)");
  REQUIRE(operators.size() == 4);
  CHECK(operators[0]->latency == 2);
  CHECK(to_string(operators[0]->values[0]) ==
        "add_sat(mul_sat(saturate_int32(variable0), saturate_int32(variable1)), variable2)");
  CHECK(to_string(operators[1]->values[1]) == "select(lt(variable1, variable0), variable0, variable1)");
  CHECK(to_string(operators[2]->values[0]) == "mul_sat(mul_sat(variable0, variable0), variable0)");
  CHECK(to_string(operators[3]->values[0]) == "mul(mul(variable0, variable0), variable0)");
}

TEST_CASE("a bad library is refused at its line") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"x = 1;", "ops.m:1:1: error: a library of operators holds functions"},
      {"function y = f(a)\ny = a * a;", "ops.m:1:1: error: the operator f has no latency"},
      {"%latency 1;\nfunction y = f(a)\ny = a * a;",
       "ops.m:1:1: error: %latency stands before every function"},
      {"function y = f(a)\n%latency 1.5;\ny = a * a;", "ops.m:2:1: error: a latency is a whole number"},
      {"function y = f(a)\n%latency 1;\n%latency 2;\ny = a * a;",
       "ops.m:3:1: error: f already has its %latency"},
      {"function y = f(a)\n%latency 1;\n%clases int8;\ny = a * a;", "ops.m:3:1: error: %clases says nothing"},
      {"function y = f(a)\n%latency 1;\n%classes int8\ny = a * a;",
       "ops.m:3:1: error: %classes has no blank after"},
      {"function y = f(a)\r%latency 1;\r % c_function f f.h\ry = a * a;",
       "ops.m:3:2: error: %c_function has no blank"},
      {"function y = f(a)\n%latency 1;\n%classes int;\ny = a * a;", "ops.m:3:1: error: 'int' is not a class"},
      {"function y = f(a, b)\n%latency 1;\n%arguments int8;\ny = a * b;",
       "ops.m:3:1: error: f takes 2 arguments"},
      {"function y = f(a, b)\n%latency 1;\n%arguments int8 int16;\ny = a * b;",
       "ops.m:4:7: error: int8 and int16 cannot"},
      {"function y = f(a)\n%latency 1;\n%c_function f none.h;\ny = a * a;",
       "ops.m:3:1: error: cannot read none.h"},
      {"function y = f(a, b)\n%latency 1;\ny = a * a;", "f does not use its argument 'b'"},
      {"function y = f(a)\n%latency 1;\ny = a;", "f does not compute its result 'y'"},
      {"function y = f(a)\n%latency 1;\ny = [a * a, a];",
       "ops.m:1:1: error: the result 'y' is not one real number"},
      {"function y = f(a)\n%latency 1;\ny = a;\nwhile y > 9, y = y - 9; end",
       "ops.m:4:9: error: f loops for as long"},
      {"function y = f(a)\n%latency 1;\ny = a * a;\nerror('no');", "ops.m:4:1: error: f stops with an error"},
      {"function y = f(a)\n%latency 1;\npersistent s\nif isempty(s), s = a; end\ns = s + a; y = s;",
       "f keeps state"},
      {"function y = f(a)\n%latency 1;\ny = a;\nfor k = 1:40, y = y * a; end",
       "f has more than 32 operations"},
  }));
  CHECK_THROWS_WITH(library_of(text), Contains(message));
}

TEST_CASE("the paper's first unsafe case: a match does not span basic blocks") {
  const Derived derived(R"(function y = kernel(x)
    y = x;
    for i = 2:numel(x), y(i) = step(x(i), x(i-1)); end
    end
    function y = step(a, b)
    t = a * b;
    y = a;
    if a > b
      y = t + 7;
      u = y - b;
      y = abs(u);
    end
    end)",
                        {array("x", 1, 20)}, with(dsp()));
  CHECK(named(derived, Verdict::SpansBlocks) == Words{"muladd"});
  CHECK(named(derived, Verdict::Taken) == Words{"absdiff"});
  CHECK(derived.runs_exactly());
}

TEST_CASE("statements share a block once they are merged, and not in a plain network") {
  const std::string source =
      "function y = kernel(x)\ny = x;\nfor i = 1:9\nt = x(i) * x(i);\ny(i) = t + 3;\nend";
  NetworkOptions options = with(dsp());
  CHECK(named(Derived(source, {array("x", 1, 9)}, options), Verdict::Taken) == Words{"muladd"});
  options.is_plain = true;
  CHECK(named(Derived(source, {array("x", 1, 9)}, options), Verdict::SpansBlocks) == Words{"muladd"});
}

TEST_CASE("a function with loops, arrays and calls keeps its meaning") {
  const Derived derived(R"(function y = kernel(x)
    y = x;
    for i = 1:numel(x), y(i) = walk(x(i)) * 2 + 1; end
    end
    function s = walk(a)
    seen = zeros(1, 4, 'int32');
    s = a; t = int32(3); n = 0;
    while s < 400
      n = mod(n, 4) + 1;
      p = s * 2;
      seen(n) = p + t;
      u = s + t;
      t = s - t;
      s = u + seen(1) + 1;
    end
    s = s + t;
    end)",
                        {array("x", 1, 20)}, with(dsp()));
  CHECK(named(derived, Verdict::Taken) == Words{"add3", "butterfly", "muladd"});
  for (const OperatorUse& use : derived.network.operator_cover->matches) CHECK(use.firings == 20);
  CHECK(derived.runs_exactly());
}

TEST_CASE("whole numbers in doubles are told from fractions") {
  const std::string source =
      "function s = kernel(x)\np = double(x); s = 0;\nfor i = 1:9, s = s + p(i) * p(i); end";
  CHECK(named(Derived(source, {array("x", 1, 9, Kind::U8)}, with(dsp())), Verdict::Taken) == Words{"muladd"});
  CHECK(named(Derived(source, {array("x", 1, 9, Kind::F64)}, with(dsp())), Verdict::Taken).empty());
}

TEST_CASE("an operator does not lengthen a recurrence") {
  const std::vector<OperatorPtr> mac = library_of("function y = mac(a, b, c)\n%latency 3;\ny = a * b + c;");
  const auto derive = [&](const std::string& update) {
    return Derived("function s = kernel(x)\ns = x(1);\nfor i = 1:9, s = " + update + "; end",
                   {array("x", 1, 9)}, with(mac, {{"add", 2}, {"mul", 4}}));
  };
  CHECK(named(derive("s + x(i) * 3"), Verdict::SlowsRecurrence) == Words{"mac"});
  CHECK(named(derive("s * 3 + x(i)"), Verdict::Taken) == Words{"mac"});
}

TEST_CASE("the DSP library's C functions give the bits of their definitions") {
  const std::vector<OperatorPtr> operators = dsp();
  CHECK(operators.size() == 4 * 13 + 7 + 7);
  CHECK_NOTHROW(check_c_functions(operators, Dialect::C));
}

TEST_CASE("the DSP library's modules give the bits of their definitions, at full and at narrow widths") {
  ModuleBuilder builder;
  const CircuitOptions options;
  Numbers numbers(builder, options);
  size_t results = 0;
  for (CustomOperator custom : matlab::read_operators(kDsp, read_source)) {
    const Type& type = custom.arguments[0].type;
    if (type.bits() == 16) continue;
    custom.latency = type.bits() == 8 ? 3 : 1;
    const Range narrow = type.is_signed() || type.is_float() ? Range{-100, 27} : Range{0, 9};
    for (const Range& range : type.bits() == 32
                                  ? std::vector{Format::of(type).range, narrow}
                                  : std::vector{type.is_float() ? narrow : Format::of(type).range}) {
      std::vector<Number> arguments;
      while (arguments.size() < custom.arguments.size()) arguments.push_back({builder.wire("", range)});
      for (const Number& result :
           build_custom_operator(numbers, std::make_shared<CustomOperator>(custom), arguments))
        builder.output(fmt::format("y{}", results++), result.net, 1);
    }
  }
  CHECK(custom_cells(builder.module()).size() == results);
  CHECK_NOTHROW(check_verilog_modules({.processes = {{.module = builder.module()}}}));
}

TEST_CASE("hardware instantiates the operators, and passes its bench at its rate") {
  const auto [kernel, options, modules, most_cycles] = GENERATE(table<std::string, Words, Words, int>({
      {"fir.m", {"--arg=x=int16[1,40]", "--arg=h=int16[1,12]"}, {"dsp_muladd"}, 29 * 12 + 30},
      {"box_mean.m", {"--arg=img=uint8[20,15]"}, {"dsp_add3", "dsp_muladd"}, 300 + 20},
      {"sobel.m",
       {"--arg=img=uint8[12,20]", "--stripe=2", "--latency=mul=4,muladd=3"},
       {"dsp_absdiff", "dsp_muladd"},
       120 + 45},
      {"haar.c", {}, {"dsp_butterfly", "dsp_clamp", "dsp_preadd_mul"}, 32 + 20},
  }));
  INFO(kernel);
  const TemporaryFolder folder;
  succeed(Words{"compile", kHardwareTests + "/kernels/" + kernel, "--operators=dsp", "--target=verilog", "-o",
                folder.path()} +
          options);
  for (const std::string& module : modules)
    CHECK_THAT(read_file(folder / "files.f"), Contains(module + ".sv"));
  check_with_all_tools(folder, Path(kernel).stem());
  CHECK(run_in_icarus(folder, 0) <= most_cycles);
  CHECK(run_in_icarus(folder, 40) > 0);
}

TEST_CASE("a kernel may have the name of a module that its operators use") {
  const TemporaryFolder folder;
  write_file(folder / "dsp_fit.m", "function y = dsp_fit(a, b)\ny = a .* b + a;\nend\n");
  succeed({"compile", folder / "dsp_fit.m", "--arg=a=int8[1,4]", "--arg=b=int8[1,4]", "--operators=dsp",
           "--target=verilog", "-o", folder.path()});
  check_with_all_tools(folder, "dsp_fit_top");
  CHECK(run_in_icarus(folder, 20) >= 4);
}

TEST_CASE("the operators cut the cycles of a SystemC run") {
  const TemporaryFolder folder;
  write_file(folder / "x.csv", "3,-2,900,0,-70000,5,1,11\n");
  const auto cycles = [&](const std::string& result, const Words& options) {
    succeed(Words{"run", kSources + "/examples/horner.m", "--arg=x=int32[1,8]", "--arg=c=int32[1,8]",
                  "--input=x=" + folder / "x.csv", "--input=c=" + folder / "x.csv", "--latency=add=1,mul=2",
                  "--output", folder / result, "--stats", folder / "stats.json"} +
            options);
    return nlohmann::json::parse(read_file(folder / "stats.json")).value("cycles", 0);
  };
  cycles("wanted.csv", {"--target=reference"});
  // Without the operator, each of the 8 x 7 steps would wait three cycles for the one before.
  CHECK(cycles("got.csv", {"--target=systemc", "--operators=dsp"}) < 8 * 8 + 16);
  CHECK(read_file(folder / "got.csv") == read_file(folder / "wanted.csv"));
}

// A multiply-add on fixed classes, with its implementations.
struct OwnLibrary {
  OwnLibrary(const std::string& classes, const std::string& c, const std::string& verilog) {
    write_files(
        folder.path(),
        {{"dot.m", "function y = dot2(a, b)\ny = a .* b + a;\nend\n"},
         {"ops.m",
          fmt::format(
              "function y = mac(a, b, c)\n%latency 1;\n%arguments {0} {0} {0};\n%c_function my_mac mac.h;\n"
              "%verilog_module my_mac my_mac.v;\ny = a * b + c;\nend\n",
              classes)},
         {"mac.h", c},
         {"my_mac.v",
          "module my_mac(input clk, input enable, input [7:0] a, input [7:0] b, input [7:0] c, output reg "
          "[7:0] y);\n"
          "  wire [16:0] sum = a * b + {9'd0, c};\n  " +
              verilog + "\nendmodule\n"}});
    words = {folder / "dot.m", "--arg=a=" + classes + "[1,50]", "--arg=b=" + classes + "[1,50]",
             "--operators", folder / "ops.m"};
  }

  Outcome compile(const std::string& target) const {
    return kpnc(Words{"compile", "--target", target, "-o", folder / "out"} + words);
  }

  TemporaryFolder folder;
  Words words;
};

TEST_CASE("a user's own C function and module are used") {
  const OwnLibrary library(
      "uint8",
      "static inline uint8_t my_mac(int a, int b, int c) { return a * b + c > 255 ? 255 : a * b + c; }",
      "always @(posedge clk) if (enable) y <= sum > 255 ? 8'd255 : sum[7:0];");
  CHECK_THAT(succeed(Words{"verify", "--target=pthread"} + library.words), Contains("same as the reference"));
  REQUIRE(library.compile("hls").status == 0);
  CHECK_THAT(read_file(library.folder / "out/dot2.cpp"), Contains("= my_mac(a, b, c);"));
  const TemporaryFolder design;
  succeed(Words{"compile", "--target=verilog", "-o", design.path()} + library.words);
  CHECK_THAT(read_file(design / "files.f"), Contains("my_mac.sv"));
  check_with_all_tools(design, "dot2");
  CHECK(run_in_icarus(design, 40) > 0);
}

TEST_CASE("an implementation that disagrees with its definition is named") {
  const OwnLibrary wraps("uint8", "static inline uint8_t my_mac(int a, int b, int c) { return a * b + c; }",
                         "always @(posedge clk) if (enable) y <= sum[7:0];");
  const Outcome verified = kpnc(Words{"verify", "--target=pthread", "--target=verilog"} + wraps.words);
  CHECK(verified.status == 1);
  CHECK_THAT(verified.output,
             Contains("ops.m:4:1: error: the C function my_mac, for the operator mac, gives y = "));
  CHECK_THAT(verified.output,
             Contains("ops.m:5:1: error: the module my_mac, for the operator mac, gives y = "));

  const OwnLibrary careless("uint8", "int other(void) { return 0; }",
                            "always @(posedge clk) y <= sum > 255 ? 8'd255 : sum[7:0];");
  CHECK_THAT(careless.compile("verilog").errors, Contains("edges of clk at which enable holds"));
  CHECK_THAT(careless.compile("pthread").errors,
             Contains("Define static inline uint8_t my_mac(uint8_t a, uint8_t b, uint8_t c)."));

  const OwnLibrary fuses(
      "double", "static inline double my_mac(double a, double b, double c) { return fma(a, b, c); }", "");
  CHECK_THAT(fuses.compile("systemc").errors,
             Contains("the C function my_mac, for the operator mac, gives y = "));
  CHECK_THAT(fuses.compile("verilog").errors, Contains("the module my_mac, for the operator mac, "));
}

TEST_CASE("an operator has a delay of its own, and gives way to a deadline that it would miss") {
  const std::string source = "function y = kernel(x)\ny = x;\nfor i = 1:40, y(i) = x(i) * 3 + 7; end";
  NetworkOptions options = with(dsp());
  options.delays = {{"add", 4}, {"mul", 4}, {"muladd", 5}, {"clamp", 1}};
  CHECK(Derived(source, {array("x", 1, 40)}, options).network.deadline_plan->emitted.time() == 40 * 5);
  options.stripe = 1;
  options.deadline = 41 * 4;
  const Derived retimed(source, {array("x", 1, 40)}, options);
  CHECK(retimed.network.operator_cover == nullptr);
  CHECK(retimed.network.deadline_plan->emitted.time() <= 41 * 4);
  CHECK(retimed.runs_exactly());
}

TEST_CASE("the report sets the cover beside first-match replacement") {
  const Words analyze = {"analyze", kSources + "/examples/sobel.m", "--arg=img=uint8[10,10]",
                         "--operators=dsp", "--latency=mul=3"};
  const nlohmann::json report =
      nlohmann::json::parse(succeed(analyze + Words{"--format=json"})).at("operators");
  // Each gradient has a multiply-add, which saves 3, and an absolute difference, which saves 1.
  CHECK(report.at("taken") == 4);
  CHECK(report.at("cycles_saved") == 100 * 2 * (3 + 1));
  CHECK(report.at("first_match").at("cycles_saved") == 100 * 2 * (3 + 1));
  CHECK(report.at("exact") == true);
  CHECK_THAT(succeed(analyze + Words{"--plain"}),
             Contains("Rejected as unsafe:") && Contains("different basic blocks"));
}

}  // namespace
}  // namespace kpnc
