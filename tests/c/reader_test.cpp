// Where Clang's reading of a file and gcc's might differ.
#include <fmt/core.h>

#include <map>

#include "driver/command_line.hpp"
#include "driver/data/binding.hpp"
#include "frontend/c/read_c.hpp"
#include "model/run/interpreter.hpp"
#include "model/run/region_interpreter.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/original_c.hpp"

namespace kpnc {
namespace {

const std::string kPreprocessed = KPNC_SOURCE_DIR "/tests/c/drop_in/preprocessed.c";

TEST_CASE("the reader gives the C compiler's values for initialisers, literals and calls") {
  const TemporaryFolder folder;
  write_file(folder / "k.c", R"(
      #include <tgmath.h>
      struct Unnamed { struct { int x, y; }; struct { int z, w; }; int after; };
      struct Point { int x, y; };
      static int next(int* count) { return ++*count; }
      static int pair(int tens, int ones) { return 10 * tens + ones; }
      void generic(int a[2]) {
        const float narrow = (a[0] & 1) + 2;
        const double wide = narrow;
        a[0] = sqrt(narrow) * 1e8;
        a[1] = sqrt(wide) * 1e8;
      }
      void designated(int a[1]) { struct Unnamed s = {.w = 1, 2}; a[0] = s.after; }
      void scalar_literal(int a[1]) { int* p = &(int){4}; *p ^= a[0]; a[0] = *p; }
      void struct_literal(int a[2]) {
        for (int i = 0; i < 2; i++) { struct Point* p = &(struct Point){1, 2}; p->x += 5; a[i] = p->x; }
      }
      void ordered(int a[1]) { int count = 0; a[0] = pair(next(&count), next(&count)); }
      void joined(int a[4]) { int i = 0; for (\
; i < 4\
; i++) a[i] = i; })");
  std::vector<LoweredKernel> forms;
  std::vector<Kernel> kernels;
  for (const char* name :
       {"generic", "designated", "scalar_literal", "struct_literal", "ordered", "joined"}) {
    forms.push_back(read_c(read_source(folder / "k.c"), {.function = name}).lowered);
    kernels.push_back(kernel_in(forms.back()));
  }
  const OriginalC original(folder / "k.c", kernels);
  for (const LoweredKernel& form : forms) {
    const Kernel& kernel = kernel_in(form);
    INFO(kernel.name);
    const RunData inputs = bind_arguments(kernel, {}, {}, 1);
    const auto* tree = std::get_if<RegionTree>(&form);
    const RunData outputs =
        tree != nullptr ? interpret(*tree, {&inputs, 1}, {})[0] : interpret(std::get<Program>(form), inputs);
    CHECK((outputs.arrays == original.run(kernel, inputs).arrays));
  }
}

TEST_CASE("the reader refuses what it cannot read as gcc does") {
  const TemporaryFolder folder;
  write_file(folder / "body.inc", "a[1] = 7;\n");
  const auto [body, expected] = GENERATE(table<std::string, std::string>({
      {"switch (a[1]) { case 0: { break; case 1: a[0] = 2; } }", "k.c:3: a switch with a case inside"},
      {"struct P q = {1, 2}; struct { struct P p; } s = {.p = q, .p.y = 8};",
       "k.c:3: s has an initialiser that"},
      {"a[0] = (int[4][4]){[0 ... 2] = {1, 2}}[1][1];", "k.c:3: the compound literal may have a range"},
      {"a[0] = (int){1} += 2;", "k.c:3: an assignment to a compound literal"},
      {"typedef int V __attribute__((vector_size(8))); a[0] = (*(V*)a)[1];",
       "k.c:3: a subscript of a vector"},
      {"struct __attribute__((scalar_storage_order(\"big-endian\"))) { int v; } s;", "k.c:3: scalar_storage"},
      {"a[0] = hook();", "k.c:3: a call of hook, which is weak"},
      {"static _Thread_local int calls; a[0] = ++calls;", "k.c:3: calls is static and thread-local"},
      {"a[0] = *(volatile int*)a;", "k.c:3: a cast to a pointer to volatile"},
      {"a[0] = _Generic(a[0], int: 1);", "k.c:3: _Generic is not supported"},
      {"#pragma scop\n#include \"body.inc\"\n#pragma endscop", "body.inc:1: this code is included"},
  }));
  write_file(
      folder / "k.c",
      "struct P { int x, y; }; __attribute__((weak)) int hook(void) { return 1; }\nvoid k(int a[2]) {\n" +
          body + "\n}");
  std::string outcome = "accepted";
  try {
    read_c(read_source(folder / "k.c"));
  } catch (const UserError& error) {
    outcome = fmt::format("{}:{}: {}", Path(error.location.file->path).filename().string(),
                          error.location.line, error.cause);
  }
  CHECK_THAT(outcome, Catch::StartsWith(expected));
}

TEST_CASE("a weak constant, and a variable whose address a refused initialiser takes, are arguments") {
  const CKernel kernel = read_c(std::make_shared<SourceFile>(SourceFile{"k.c", R"(
      __attribute__((weak)) const int bias = 1;
      void k(int a[1]) {
        int gain = 2;
        union { int* p; long bits; } options[] = {{&gain}};
        *options[0].p = 9;
      #pragma scop
        a[0] = gain + bias;
      #pragma endscop
      })"}));
  CHECK(names_of(kernel_in(kernel.lowered).arguments) == "a, bias, gain");
}

TEST_CASE("a variable whose address an initialiser takes before the scop crosses the scop's ends") {
  const CKernel kernel = read_c(std::make_shared<SourceFile>(SourceFile{"k.c", R"(
      int read_gain(int*);
      int k(int a[4]) {
        int gain = 2, last = 0, i;
        int status = read_gain(&gain), *watched[] = {&last, &i};
      #pragma scop
        for (i = 0; i < 4; i++) last = a[i] * gain;
      #pragma endscop
        return *watched[status];
      })"}));
  CHECK(names_of(kernel_in(kernel.lowered).arguments) == "a, gain, i, last");
  CHECK(names_of(kernel_in(kernel.lowered).results) == "i, last");
}

TEST_CASE("a drop-in runs its kernel only under flags that leave the kernel as kpnc read it") {
  const TemporaryFolder folder;
  const std::string line_end = GENERATE("\n", "\r\n");
  std::string text;
  for (const char letter : read_file(kPreprocessed))
    text += letter == '\n' ? line_end : std::string(1, letter);
  write_file(folder / "k.c", text);
  write_file(folder / "table.inc", "1, IN_TABLE\n");
  REQUIRE(run_forked([&] {
            return run_command_line({"compile", folder / "k.c", "--target", "pthread", "-o", folder / "out"});
          }).status == 0);
  // This gate prints whether the drop-in takes its macros to be the same, so no kernel needs to be built.
  write_file(folder / "main.c",
             "#include <stdio.h>\nvoid k(int*);\nint main(void) { k(0); }\n"
             "_Bool kpnc_k_gate(_Bool same, void* a) { return printf(\"%d\", same); }\n");
  compile_generated_c({"-c", folder / "main.c", "-o", folder / "main.o"});
  const auto verdict = [&](const std::string& flag) {
    compile_generated_c({"-O0", "-w", flag, folder / "out/k.c", folder / "main.o", "-o", folder / "program"});
    return run_tool({folder / "program"}, {}).output;
  };
  for (const char* flag : {"-DUNRELATED", "-DJOINED=10"}) {
    INFO(flag);
    CHECK(verdict(flag) == "1");
  }
  if (line_end != "\n") return;
  for (const char* flag :
       {"-D_LEVEL=2", "-D__SCALE=3", "-DLATER=3", "-DGONE=3", "-DREDEFINE", "-DSINGLE", "-DLENGTH=3",
        "-DARGUMENT=3", "-DPACK", "-DTRAILING=__attribute__((packed))", "-DSETTER", "-DIN_TABLE=3",
        "-DGAIN_2=3", "-DAFTER_COMMENT", "-D_OPENMP", "-std=c99"}) {
    INFO(flag);
    CHECK(verdict(flag) == "0");
  }
}

TEST_CASE("a drop-in keeps what __has_include found, and notices flags that change its types") {
  const TemporaryFolder folder;
  write_file(folder / "config.h", "#define GAIN 3\n");
  write_file(folder / "k.c", R"(
      #if __has_include("config.h") && !__has_include("absent.h")
      #include "config.h"
      #else
      #define GAIN 1
      #endif
      typedef enum { OFF, ON } Mode;
      struct Tap { char on; int weight; };
      void k(int a[1], const Mode* modes, const struct Tap* taps) { a[0] = modes[1] + taps[1].weight; }
      int gain(void) { return GAIN * (sizeof "__has_include(<config.h>)." == 27); }
      )");
  REQUIRE(run_forked([&] {
            return run_command_line({"compile", folder / "k.c", "--function", "k", "-I", folder.path(),
                                     "--target", "pthread", "-o", folder / "out"});
          }).status == 0);
  write_file(
      folder / "main.c",
      "#include <stdio.h>\nvoid k(int*, void*, void*);\nint gain(void);\nint main(void) { k(0, 0, \"\"); }\n"
      "_Bool kpnc_k_gate(_Bool same) { return printf(\"%d %d\", same, gain()); }\n");
  for (const std::string flag : {"-O0", "-fshort-enums", "-fpack-struct"}) {
    compile_generated_c({"-O0", "-w", flag, folder / "out/k.c", folder / "main.c", "-o", folder / "program"});
    CHECK(run_tool({folder / "program"}, {}).output == (flag == "-O0" ? "1 3" : "0 3"));
  }
}

TEST_CASE("a drop-in notices another value for a -D macro with arguments, quotes or other macros") {
  const TemporaryFolder folder;
  write_file(folder / "k.c", R"(
      #define BASE 4
      void k(int a[1]) { a[0] = SCALE(a[0], 2) + MARK + LIMIT + FIRST(1, 2); }
      #undef LIMIT
      )");
  REQUIRE(run_forked([&] {
            return run_command_line({"compile", folder / "k.c", "-D", "SCALE(x,n)=((x) * n)", "-D",
                                     "MARK='a'", "-D", "LIMIT=BASE", "-D", "FIRST(x,...)=x", "--target",
                                     "pthread", "-o", folder / "out"});
          }).status == 0);
  write_file(folder / "main.c",
             "#include <stdio.h>\nvoid k(int*);\nint main(void) { k(0); }\n"
             "_Bool kpnc_k_gate(_Bool same) { return printf(\"%d\", same); }\n");
  const auto is_same_with = [&](const std::string& flag) {
    compile_generated_c({"-O0", "-w", flag, folder / "out/k.c", folder / "main.c", "-o", folder / "program"});
    return run_tool({folder / "program"}, {}).output;
  };
  for (const std::string flag : {"-DOTHER", "-DSCALE(v,k)=((v) * k)", "-DMARK='a'"})
    CHECK(is_same_with(flag) == "1");
  for (const std::string flag :
       {"-DSCALE(x,n)=((x) + n)", "-DMARK='b'", "-DLIMIT=BASE+1", "-DFIRST(x,...)=0"})
    CHECK(is_same_with(flag) == "0");
}

TEST_CASE("a drop-in checks the compiler's version where the kernel depends on it") {
  const std::string body = GENERATE("#if __GNUC__ >= 5\na[0] = 1;\n#endif", "a[0] = IS_NEW;");
  const CKernel kernel = read_c(std::make_shared<SourceFile>(
      SourceFile{"k.c", "#define IS_NEW (__GNUC__ >= 5)\nvoid k(int a[2]) {\n" + body + "\na[1] = 2; }"}));
  CHECK(kernel.origin.layout.macros == std::map<std::string, std::string>{{"__GNUC__", "4"}});
}

}  // namespace
}  // namespace kpnc
