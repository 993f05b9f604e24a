#include "frontend/c/read_c.hpp"

#include <fmt/core.h>

#include <cmath>
#include <regex>
#include <sstream>

#include "analysis/dependences/dataflow.hpp"
#include "driver/data/binding.hpp"
#include "model/program/context.hpp"
#include "model/run/interpreter.hpp"
#include "model/run/region_interpreter.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/original_c.hpp"

namespace kpnc {
namespace {

const std::string kFolder = KPNC_SOURCE_DIR "/tests/c/";

Program program_of(const std::shared_ptr<const SourceFile>& file, const FrontendOptions& options = {}) {
  LoweredKernel lowered = read_c(file, options).lowered;
  if (const auto* tree = std::get_if<RegionTree>(&lowered))
    throw UserError("not-static", tree->cause.location, "a tree, since " + tree->cause.text);
  Program program = std::get<Program>(std::move(lowered));
  program.kernel.context = find_dataflow(program).kernel.context;
  return program;
}

Program program_of(const std::string& text, const FrontendOptions& options = {}) {
  return program_of(std::make_shared<SourceFile>(SourceFile{"k.c", text}), options);
}

// "LINE: cause"
std::string refusal_of(const std::string& text, const FrontendOptions& options = {}) {
  try {
    program_of(text, options);
  } catch (const UserError& error) {
    return fmt::format("{}: {}", error.location.line, error.cause);
  }
  return "accepted";
}

void check_against_the_c_compiler(const std::string& path, const std::vector<Program>& programs) {
  std::vector<Kernel> kernels;
  for (const Program& program : programs) kernels.push_back(program.kernel);
  const OriginalC original(path, kernels, {"-O1"});  // Without it, gcc leaves pow(x, 2) to the library.
  for (const Program& program : programs) {
    const Kernel& kernel = program.kernel;
    const std::vector<ParameterValues> sizes = {
        {{"n", 13}, {"m", 6}}, {{"n", 1}, {"m", 1}}, {{"n", 2}, {"m", 3}}, {{"n", 8}, {"m", 11}}};
    for (const ParameterValues& values : sizes) {
      INFO(kernel.name << " at " << parameters_text(values) << " in " << context_text(kernel.context));
      const bool is_valid = !fix_parameters(kernel.context, values).is_empty();
      CHECK(is_valid);
      if (!is_valid) continue;
      const RunData inputs = bind_arguments(kernel, {}, values, 1);
      CHECK((interpret(program, inputs).arrays == original.run(kernel, inputs).arrays));
    }
  }
}

TEST_CASE("each construct gives the bits of the C compiler") {
  const auto file = read_source(kFolder + "constructs.c");
  const std::regex definition(R"(\n(?:void|double) (\w+)\()");
  std::vector<Program> programs;
  for (std::sregex_iterator match(file->text.begin(), file->text.end(), definition), end; match != end;
       ++match) {
    INFO((*match)[1]);
    CHECK_NOTHROW(programs.push_back(program_of(file, {.function = (*match)[1]})));
  }
  REQUIRE(programs.size() > 30);
  check_against_the_c_compiler(file->path, programs);
}

TEST_CASE("the sample kernels give the bits of the C compiler") {
  for (const auto& entry : std::filesystem::directory_iterator(kFolder + "kernels"))
    check_against_the_c_compiler(entry.path(), {program_of(read_source(entry.path()))});
}

TEST_CASE("what is not static is a tree, or is refused, with its line and cause") {
  const auto [body, expected] = GENERATE(table<std::string, std::string>({
      {"for (int i = 0; i < n; i++)\n a[b[i]] = 1;",
       "4: a tree, since the subscript of a depends on the data"},
      {"for (int i = 0; i < n; i++) {\n int k = b[i];\n a[k] = 1; }",
       "5: a tree, since the subscript of a depends on k"},
      {"for (int i = 0; i < n; i++)\n a[i * i] = 1;", "4: a tree, since the subscript of a is not affine"},
      {"int k = 0; for (int i = 0; i < n; i++)\n if (b[i])\n a[k++] = 1;",
       "5: a tree, since the subscript of a depends on k"},
      {"int k = 0; for (int i = 0; i < n; i++) for (int j = 0; j < i; j++)\n a[k++] = 1;",
       "4: a tree, since the subscript of a"},
      {"for (int i = 0; i < n; i++)\n for (int j = 0; j < b[i]; j++) a[j] = 1;",
       "4: a tree, since the loop's condition depends on the data"},
      {"for (int i = 0; i < n; i++)\n for (int j = b[i]; j < n; j++) a[j] = 1;",
       "4: a tree, since the start of j"},
      {"for (int i = 0; i < n; i++)\n for (int j = i * i; j < n; j++) a[j] = 1;",
       "4: a tree, since the start of j"},
      {"for (int i = 0; i < n; i++) a[i % m] = 1;", "3: a tree, since the subscript of a is not affine"},
      {"for (int i = 0; i < n; i++) {\n#pragma scop\n if (i) continue;\n#pragma endscop\n}",
       "5: a break or continue leaves"},
      {"for (int i = 0; i < n; i += m) a[i] = 1;", "3: a tree, since i does not change by a constant step"},
      {"int k = 0; for (int i = n; i < 96; i += m) a[0] = k++;",
       "3: a tree, since i does not change by a constant step"},
      {"int i = 0, k = 0; do a[0] = k++; while ((i += m) < 8);",
       "3: a tree, since i does not change by a constant step"},
      {"unsigned p = 0; for (int i = 0; i < n; i++) {\n b[i] = a[p >> 31];\n p += 0x9E3779B9; }",
       "4: a tree, since the subscript of a is not affine"},
      {"for (unsigned char i = 0; i < 300; i++) a[0] = 1;", "3: this loop never ends"},
      {"for (unsigned char i = 0; i != 7; i += 2) a[0] = 1;", "3: this loop never ends"},
      {"for (int i = n, k = 0; i > 0; i -= m, k++) a[k] = 1;",
       "3: a tree, since i does not change by a constant step"},
      {"for (int i = 0; i * m < 96; i++) a[0] = i;", "3: a tree, since the loop's condition is not affine"},
      {"for (int i = 1; i < n; i *= 2) a[i] = 1;", "3: a tree, since i does not change by a constant step"},
      {"for (int i = 0; i < n; i++)\n if (b[i]) i++;",
       "3: a tree, since i does not change by a constant step"},
      {"for (int i = 0; i < n && a[i] > 0; i++) a[i] = 1;",
       "3: a tree, since the loop's condition depends on the data"},
      {"a[0] = 1;\n while (a[0] < 9) a[0] *= 2;", "4: a tree, since this loop has no counter"},
      {"for (int i = 0; i < n; i++)\n if (b[i])\n break;",
       "5: a tree, since the data decide whether this break"},
      {"for (int i = 0; i < n; i++)\n if (b[i]) return;", "4: a tree, since a return within a loop"},
      {"for (unsigned i = n; i >= 0; i--) a[0] = 1;", "3: a tree, since this loop never ends"},
      {"for (int i = 0; i <= n; i++)\n a[i] = 1;", "4: a[1] is written outside the array"},
      {"again:\n goto again;", "4: this goto goes back"},
      {"a[0] = other(a[0]);", "3: other has no body here"},
      {"k(n, m, a, b);", "3: recursion, through k, is not supported"},
      {"double t[2], *p = a;\n if (b[0]) p = t;\n *p = 1;", "5: a tree, since where p points is not affine"},
      {"double t[9], *p = a, *q = t;\n for (int i = 0; i < n; i++) {\n p[0] = 1;\n if (i % 3) { double *r = "
       "p; p = q; q = r; } }",
       "5: a tree, since where p points is not affine"},
      {"*(int *)a = 1;", "3: this cast changes what the pointer points to"},
      {"struct { int x; } s;", "3: a tree, since s is a struct"},
      {"a[0] = a[0] * 1.0L;", "3: a value of type long double"},
      {"static int calls; b[0] = calls++;", "3: a tree, since calls is static"},
      {"double t;\n a[0] = t;", "4: t is read"},
      {"b[0] = (b[1]++, 3) ?: 4;", "3: this kind of expression"},
      {"double t[2][m];\n b[0] = sizeof t[b[1]++];", "4: this kind of expression"},
      {"typedef int row[m];\n m++;\n row t;", "5: t has a size that may have changed"},
      {"typedef int row[m++];", "3: a typedef with side effects"},
      {"(void)(int (*)[m++])b;", "3: a cast to a type with side effects"},
      {"#define ALL 0 ... 3\n int t[4] = {[ALL] = 2};", "4: t has a range"},
      {"char t[] = {\n#embed <stddef.h>\n};", "4: #embed"},
      {"void end(int*); int t __attribute__((cleanup(end)));", "3: t has a cleanup function"},
      {"int i = 0; for (\n#if 0\n ; ;\n#endif\n i = 2;; i++) if (i > n) break;",
       "3: a for with a part missing"},
      {"switch (n) { case 1: if (b[0]) break; b[0] = 1; }",
       "3: a tree, since this switch has a conditional break"},
      {"int expect(int, int); b[0] = expect(b[0], 1);", "3: expect has no body here"},
      {"float fabsff(float); a[0] = fabsff(a[0]);", "3: fabsff has no body here"},
      {"int (*pick(int))(int); b[0] = pick(1)(2);", "3: a call through a pointer"},
      {"static const int t[2] = {1, 2};\n static const int *p = t;", "4: a tree, since p is static"},
      {"a[0] = ;", "3: expected expression"},
  }));
  INFO(body);
  CHECK_THAT(
      refusal_of("double other(double);\nvoid k(int n, int m, double a[n], int b[n]) {\n" + body + "\n}"),
      Catch::StartsWith(expected));
}

TEST_CASE(
    "a struct is kept whole, or refused, where its members would not stand for the same variables "
    "throughout") {
  const auto [body, expected] = GENERATE(table<std::string, std::string>({
      {"s++; s->n = 1;", "4: a tree, since s holds structs"},
      {"*s = *t;", "4: t.a holds pointers of the caller's"},
      {"s->a[0] = next(t);", "2: a tree, since p holds structs"},
      {"s->a[0] = s->other->n;", "4: a tree, since s_other holds structs"},
      {"s->a[0] = s->bits;", "4: s_bits is a bit-field"},
      {"s->i = 1; s->a[0] = s->f;", "4: s_i is in a union"},
      {"s->a++;", "4: the kernel moves the pointer s_a"},
  }));
  INFO(body);
  CHECK_THAT(refusal_of("struct S { int n, *a, bits : 3; struct S* other; union { int i; float f; }; };\n"
                        "static int next(struct S* p) { p++; return p->n; }\n"
                        "void k(struct S* s, struct S* t) {\n" +
                        body + "\n}"),
             Catch::StartsWith(expected));
}

TEST_CASE("a flat array is split into rows, and what that assumes is in the context") {
  const Program program = program_of(
      "void k(int n, int m, int stride, int gain, double* a) {\n"
      "  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i * stride + j] *= gain; }");
  CHECK(program.kernel.parameters == std::vector<std::string>{"n", "m", "stride"});
  REQUIRE(program.statements.size() == 1);
  CHECK(program.statements[0].writes[0].element.as_map().is_subset(
      isl::map(isl_context(), "{ [i, j] -> [i, j] }")));
  CHECK_FALSE(fix_parameters(program.kernel.context, {{"n", 3}, {"m", 4}, {"stride", 4}}).is_empty());
  CHECK(fix_parameters(program.kernel.context, {{"n", 3}, {"m", 4}, {"stride", 3}}).is_empty());
}

TEST_CASE("a scop takes the variables around it as arguments and results") {
  const Program program = program_of(R"(
      double table[9];
      int puts(const char*);
      void setup(void) {}
      double k(int n, double unused) {
        int i, half = n / 2;
        double scale = 0.5, sum = unused, scratch[9];
        puts("start");
      #pragma scop
        for (i = 0; i < half; i++) { scratch[i] = table[i] * scale; sum += scratch[i]; }
      #pragma endscop
        for (i = 0; i < n; i++) puts("end");
        return sum;
      })");
  CHECK(names_of(program.kernel.arguments) == "n, unused, table, half, sum");
  CHECK(names_of(program.kernel.results) == "sum");
  CHECK(program.kernel.parameters == std::vector<std::string>{"half"});
  CHECK(program.statements.size() == 2);
}

TEST_CASE("a variable that code outside the kernel may change is no constant") {
  const Program program = program_of(R"(
      #define TABLE(number) table##number
      static int table1[2] = {1, 2};
      void set(void) { TABLE(1)[0] = 5; }
      void k(int a[2]) {
        int by_asm = 1, by_switch = 2;
        __asm__("" : "+r"(by_asm));
        switch (a[0]) case 1: by_switch = 3;
      #pragma scop
        a[1] = table1[0] + by_asm + by_switch;
      #pragma endscop
      })");
  CHECK(names_of(program.kernel.arguments) == "a, table1, by_asm, by_switch");
}

TEST_CASE("a helper on scalars sees a global constant that only the C compiler can work out") {
  const Program program = program_of(R"(
      static const int ones = __builtin_popcount(7);
      static int f(int x) { for (int i = 0; i < 2; i++) x *= 2; return x + ones; }
      int k(int x) { return f(x); })");
  const Kernel& kernel = program.kernel;
  REQUIRE(names_of(kernel.arguments) == "x, ones");
  RunData inputs;
  append_element(Kind::I32, inputs.arrays[*kernel.arguments[0].array], Value::of_int(10));
  append_element(Kind::I32, inputs.arrays[*kernel.arguments[1].array], Value::of_int(3));
  CHECK(element_at(Kind::I32, interpret(program, inputs).arrays.at(*kernel.results[0].array), 0).as_int() ==
        43);
}

TEST_CASE("a constant whose address the kernel takes keeps its value, and is no result") {
  const auto file = std::make_shared<SourceFile>(SourceFile{"k.c", R"(
      extern const double gain;
      static double at(const double* p) { return *p; }
      void k(double y[1]) {
        const double bias = 3;
      #pragma scop
        y[0] = at(&bias) + at(&gain);
      #pragma endscop
      })"});
  const LoweredKernel lowered = read_c(file, {.wants_regions = GENERATE(false, true)}).lowered;
  const Kernel& kernel = kernel_in(lowered);
  REQUIRE(names_of(kernel.arguments) == "y, gain");
  REQUIRE(names_of(kernel.results) == "y");
  RunData inputs;
  for (const Binding& argument : kernel.arguments)
    append_element(Kind::F64, inputs.arrays[*argument.array], Value::of_float(40));
  const auto* tree = std::get_if<RegionTree>(&lowered);
  const RunData outputs =
      tree != nullptr ? interpret(*tree, {&inputs, 1}, {})[0] : interpret(std::get<Program>(lowered), inputs);
  CHECK(element_at(Kind::F64, outputs.arrays.at(*kernel.results[0].array), 0).as_float() == 43);
}

TEST_CASE("a variable from outside is a size only if the kernel may read it before it sets it") {
  const auto [start, parameters] = GENERATE(table<std::string, size_t>({
      {"cursor = 0;", 0},
      {"rewind();", 0},
      {"if (a[0]) cursor = 1; else rewind();\n cursor = 2;", 0},
      {"for (cursor = 0; cursor < 2; cursor++) a[cursor] = 0;", 0},
      {"", 1},
      {"cursor = cursor / 2;", 1},
      {"for (int i = 0; i < 0; i++) cursor = 0;", 1},
      {"do { if (1) break; cursor = 0; } while (0);", 1},
  }));
  INFO(start);
  const Program program =
      program_of("int cursor;\nstatic void rewind(void) { cursor = 0; }\nvoid k(int a[9]) {" + start +
                 " for (int i = 0; i < 4; i++) a[cursor++] = i; }");
  CHECK(program.kernel.parameters.size() == parameters);
  CHECK(names_of(program.kernel.results).find("cursor") != std::string::npos);
}

TEST_CASE("<math.h> gives gcc's bits at its edges") {
  const std::string type = GENERATE("float", "double");
  const std::string names = GENERATE("fabs nearbyint lround llrint sqrt floor ceil round trunc rint cbrt",
                                     "exp exp2 expm1 log log2 log10 log1p erf erfc tgamma lgamma",
                                     "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh", "fmod",
                                     "pow", "atan2", "hypot", "copysign", "fmin", "fmax");
  const std::vector<std::string> edges = {"0.0",   "-0.0", "0.5",      "-2.5",      "1",  "-1",
                                          "1e-40", "1e30", "INFINITY", "-INFINITY", "NAN"};
  std::vector<std::string> calls;
  const auto add = [&](const std::string& name, const std::string& arguments) {
    calls.push_back(fmt::format("{}{}({})", name, type == "float" ? "f" : "", arguments));
  };
  // The functions of two operands stand alone.
  const bool is_binary = names.find(' ') == std::string::npos;
  std::istringstream words(names);
  for (std::string name; words >> name;) {
    add(name, is_binary ? "x[0], x[1]" : "x[0]");
    for (const std::string& edge : edges) {
      add(name, is_binary ? "x[0], " + edge : edge);
      if (!is_binary) continue;
      add(name, edge + ", x[0]");
      for (const std::string& other : edges) add(name, fmt::format("{}, {}", edge, other));
    }
  }
  std::vector<double> pairs;
  for (const std::string& first : edges) {
    for (const double second : {0.0, -0.0, -3.0}) pairs.insert(pairs.end(), {std::stod(first), second});
  }
  const size_t rows = pairs.size() / 2;
  std::string text = fmt::format(
      "#include <math.h>\nvoid k(const {0} pairs[{1}][2], {0} y[{1}][{2}]) {{\n"
      "for (int i = 0; i < {1}; i++) {{ const {0}* x = pairs[i];\n",
      type, rows, calls.size());
  for (size_t at = 0; at < calls.size(); ++at) text += fmt::format("y[i][{}] = {};\n", at, calls[at]);
  const TemporaryFolder folder;
  write_file(folder / "edges.c", text + "} }\n");
  const Program program = std::get<Program>(read_c(read_source(folder / "edges.c"), {}).lowered);
  const Kernel& kernel = program.kernel;
  const Type& number = kernel.arguments[0].type;
  RunData inputs = bind_arguments(kernel, {}, {}, 1);
  Bytes& elements = inputs.arrays.at(*kernel.arguments[0].array) = {};
  for (const double value : pairs) append_element(number, elements, Value::of_float(value));
  const Bytes want =
      OriginalC(folder / "edges.c", {kernel}, {"-O2"}).run(kernel, inputs).arrays.begin()->second;
  const Bytes got = interpret(program, inputs).arrays.begin()->second;
  REQUIRE(want.size() == rows * calls.size() * static_cast<size_t>(number.bytes()));
  for (size_t at = 0; at < rows * calls.size(); ++at) {
    const Value wanted = element_at(number, want, at);
    const Value result = element_at(number, got, at);
    if (wanted.bits == result.bits || (std::isnan(wanted.as_float()) && std::isnan(result.as_float())))
      continue;
    const size_t row = at / calls.size();
    FAIL_CHECK(fmt::format("{} at {}, {} is {}, not {}", calls[at % calls.size()], pairs[2 * row],
                           pairs[2 * row + 1], result.as_float(), wanted.as_float()));
  }
}

TEST_CASE("constants that double at each level are each worked out once") {
  std::string text = "void k(long a[1]) { const long c0 = 1;";
  for (int level = 1; level <= 60; ++level)
    text += fmt::format("const long c{0} = c{1} + c{1};", level, level - 1);
  const Program program = program_of(text + "a[0] = c60; }");
  CHECK(program.statements.at(0).values.at(0)->value.as_int() == int64_t{1} << 60);
}

TEST_CASE("the options choose the function, fix sizes and define macros") {
  const std::string text =
      "void f(int n, int a[n]) { for (int i = 0; i < n; i += STEP) a[i] = 0; }\n"
      "void g(int n, int step, int a[n]) { for (int i = 0; i < n; i += step) a[i] = 0; }";
  CHECK_THAT(refusal_of(text, {.definitions = {"STEP=2"}}), Catch::Contains("not clear which function"));
  CHECK_THAT(refusal_of(text, {.function = "h", .definitions = {"STEP=2"}}),
             Catch::Contains("does not define h"));
  CHECK_THAT(refusal_of(text, {.parameters = {{"N", 2}}, .function = "f", .definitions = {"STEP=2"}}),
             Catch::Contains("names no argument"));
  const ArgumentSpec row{.name = "a", .type = Kind::I32, .shape = {1, 10}};
  const Program fixed = program_of(
      text, {.arguments = {row}, .parameters = {{"step", 3}}, .function = "g", .definitions = {"STEP=2"}});
  CHECK(fixed.kernel.parameters.empty());
  CHECK(fixed.statements.at(0).domain.is_equal(isl::set(isl_context(), "{ [0]; [3]; [6]; [9] }")));
}

}  // namespace
}  // namespace kpnc
